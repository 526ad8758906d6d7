"""Where each e-invoice syntax keeps its values.

A path is local names joined by `/`, with `|` between alternatives in order of preference.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class LinePaths:
    each: str
    description: str
    quantity: str
    price: str
    price_quantity: str
    """How many units the price is for."""
    amount: str
    adjustments: str
    role: str | None = None


@dataclass(frozen=True)
class AdjustmentPaths:
    """Allowances and charges, on a line or on the whole invoice."""

    each: str
    is_charge: str
    amount: str
    reason: str
    reason_code: str


@dataclass(frozen=True)
class TaxPaths:
    each: str
    rate: str
    net: str
    tax: str


@dataclass(frozen=True)
class Syntax:
    name: str
    type_code: str
    fields: dict[str, str]
    lines: LinePaths
    adjustments: AdjustmentPaths
    taxes: TaxPaths
    shipping: str | None = None
    always_credit: bool = False


def _cross_industry(
    name: str, document: str, transaction: str, header: str, line: str, sums: tuple[str, str]
) -> Syntax:
    """ZUGFeRD 1 and CII have one structure, under different names."""
    agreement = f"{transaction}/Applicable{header}TradeAgreement"
    settlement = f"{transaction}/Applicable{header}TradeSettlement"
    totals, line_total = (f"SpecifiedTradeSettlement{part}MonetarySummation" for part in sums)
    seller, order = f"{agreement}/SellerTradeParty", f"{agreement}/BuyerOrderReferencedDocument"
    price = f"Specified{line}TradeAgreement/NetPriceProductTradePrice"
    return Syntax(
        name=name,
        type_code=f"{document}/TypeCode",
        fields={
            "invoicenumber": f"{document}/ID",
            "documentdate": f"{document}/IssueDateTime",
            "creditorname": f"{seller}/Name",
            "grossamount": f"{settlement}/{totals}/GrandTotalAmount",
            "netamount": f"{settlement}/{totals}/TaxBasisTotalAmount",
            "ordernumber": f"{order}/IssuerAssignedID|{order}/ID"
            f"|{agreement}/SellerOrderReferencedDocument/IssuerAssignedID",
            "customernumber": f"{agreement}/BuyerTradeParty/ID",
            "currency": f"{settlement}/InvoiceCurrencyCode",
            "duedate": f"{settlement}/SpecifiedTradePaymentTerms/DueDateDateTime",
            "vatid": f"{seller}/SpecifiedTaxRegistration/ID[@schemeID='VA']",
            "iban": f"{settlement}/SpecifiedTradeSettlementPaymentMeans"
            "/PayeePartyCreditorFinancialAccount/IBANID",
        },
        lines=LinePaths(
            each=f"{transaction}/IncludedSupplyChainTradeLineItem",
            description="SpecifiedTradeProduct/Name|SpecifiedTradeProduct/Description",
            quantity=f"Specified{line}TradeDelivery/BilledQuantity",
            price=f"{price}/ChargeAmount",
            price_quantity=f"{price}/BasisQuantity",
            amount=f"Specified{line}TradeSettlement/{line_total}/LineTotalAmount",
            adjustments=f"Specified{line}TradeSettlement/SpecifiedTradeAllowanceCharge",
            role="AssociatedDocumentLineDocument/LineStatusReasonCode",
        ),
        adjustments=AdjustmentPaths(
            each=f"{settlement}/SpecifiedTradeAllowanceCharge",
            is_charge="ChargeIndicator",
            amount="ActualAmount",
            reason="Reason",
            reason_code="ReasonCode",
        ),
        taxes=TaxPaths(
            each=f"{settlement}/ApplicableTradeTax",
            rate="RateApplicablePercent|ApplicablePercent",
            net="BasisAmount",
            tax="CalculatedAmount",
        ),
        shipping=f"{settlement}/SpecifiedLogisticsServiceCharge/AppliedAmount",
    )


_SELLER = "AccountingSupplierParty/Party"
_UBL = Syntax(
    name="ubl",
    type_code="InvoiceTypeCode",
    fields={
        "invoicenumber": "ID",
        "documentdate": "IssueDate",
        "creditorname": f"{_SELLER}/PartyLegalEntity/RegistrationName|{_SELLER}/PartyName/Name",
        "grossamount": "LegalMonetaryTotal/TaxInclusiveAmount",
        "netamount": "LegalMonetaryTotal/TaxExclusiveAmount",
        "ordernumber": "OrderReference/ID|OrderReference/SalesOrderID",
        "customernumber": "AccountingCustomerParty/Party/PartyIdentification/ID",
        "currency": "DocumentCurrencyCode",
        "duedate": "DueDate|PaymentMeans/PaymentDueDate",
        "vatid": f"{_SELLER}/PartyTaxScheme/TaxScheme[ID='VAT']/../CompanyID",
        "iban": "PaymentMeans/PayeeFinancialAccount/ID",
    },
    lines=LinePaths(
        each="InvoiceLine|CreditNoteLine",
        description="Item/Name|Item/Description",
        quantity="InvoicedQuantity|CreditedQuantity",
        price="Price/PriceAmount",
        price_quantity="Price/BaseQuantity",
        amount="LineExtensionAmount",
        adjustments="AllowanceCharge",
    ),
    adjustments=AdjustmentPaths(
        each="AllowanceCharge",
        is_charge="ChargeIndicator",
        amount="Amount",
        reason="AllowanceChargeReason",
        reason_code="AllowanceChargeReasonCode",
    ),
    taxes=TaxPaths(
        each="TaxTotal/TaxSubtotal",
        rate="TaxCategory/Percent",
        net="TaxableAmount",
        tax="TaxAmount",
    ),
)

SYNTAXES = {
    "{urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100}CrossIndustryInvoice": (
        _cross_industry(
            "cii", "ExchangedDocument", "SupplyChainTradeTransaction",
            header="Header", line="Line", sums=("Header", "Line"),
        )
    ),
    "{urn:ferd:CrossIndustryDocument:invoice:1p0}CrossIndustryDocument": (
        _cross_industry(
            "zugferd1", "HeaderExchangedDocument", "SpecifiedSupplyChainTradeTransaction",
            header="SupplyChain", line="SupplyChain", sums=("", ""),
        )
    ),
    "{urn:oasis:names:specification:ubl:schema:xsd:Invoice-2}Invoice": _UBL,
    "{urn:oasis:names:specification:ubl:schema:xsd:CreditNote-2}CreditNote": (
        replace(_UBL, always_credit=True)
    ),
}  # fmt: skip
"""By the root element's qualified name."""
