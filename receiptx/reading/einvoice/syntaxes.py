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
    served: str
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
    category: str
    type: str


@dataclass(frozen=True)
class TotalPaths:
    """The sums between the lines and the amount due, other than net and gross."""

    lines: str
    charges: str
    allowances: str
    tax: str
    prepaid: str
    rounding: str
    due: str
    for_others: str | None = None
    """What XRechnung's extension collects for third parties, on top of the gross."""


@dataclass(frozen=True)
class TermPaths:
    """Terms of payment."""

    each: str
    text: str
    due: str
    discount_percent: str
    discount_start: str | None = None
    discount_days: str | None = None
    discount_end: str | None = None
    invoice_due: str | None = None
    """A due date outside the terms."""


@dataclass(frozen=True)
class Syntax:
    name: str
    profile: str
    type_code: str
    fields: dict[str, str]
    served: str
    """The day of delivery, or the last day of the period billed."""
    buyer: str
    """Its other names, and its VAT id."""
    cites: str
    notes: str
    means: str
    """The codes of the ways to pay."""
    totals: TotalPaths
    terms: TermPaths
    lines: LinePaths
    adjustments: AdjustmentPaths
    taxes: TaxPaths
    shipping: str | None = None
    title: str | None = None
    is_test: str | None = None
    usual_kind: str = "invoice"


def _cross_industry(
    name: str, document: str, transaction: str, header: str, line: str, sums: tuple[str, str]
) -> Syntax:
    """ZUGFeRD 1 and CII have one structure, under different names."""
    agreement = f"{transaction}/Applicable{header}TradeAgreement"
    settlement = f"{transaction}/Applicable{header}TradeSettlement"
    totals, line_total = (f"SpecifiedTradeSettlement{part}MonetarySummation" for part in sums)
    seller, order = f"{agreement}/SellerTradeParty", f"{agreement}/BuyerOrderReferencedDocument"
    buyer, cited = f"{agreement}/BuyerTradeParty", f"{settlement}/InvoiceReferencedDocument"
    price = f"Specified{line}TradeAgreement/NetPriceProductTradePrice"
    totals = f"{settlement}/{totals}"
    delivered = "ActualDeliverySupplyChainEvent/OccurrenceDateTime"
    period, discount = "BillingSpecifiedPeriod/EndDateTime", "ApplicableTradePaymentDiscountTerms"
    return Syntax(
        name=name,
        profile="*/GuidelineSpecifiedDocumentContextParameter/ID",
        is_test="*/TestIndicator",
        type_code=f"{document}/TypeCode",
        title=f"{document}/Name",
        fields={
            "invoicenumber": f"{document}/ID",
            "documentdate": f"{document}/IssueDateTime",
            "creditorname": f"{seller}/Name",
            "grossamount": f"{totals}/GrandTotalAmount",
            "netamount": f"{totals}/TaxBasisTotalAmount",
            "ordernumber": f"{order}/IssuerAssignedID|{order}/ID"
            f"|{agreement}/SellerOrderReferencedDocument/IssuerAssignedID",
            "customernumber": f"{agreement}/BuyerTradeParty/ID",
            "currency": f"{settlement}/InvoiceCurrencyCode",
            "buyername": f"{agreement}/BuyerTradeParty/Name",
            "vatid": f"{seller}/SpecifiedTaxRegistration/ID[@schemeID='VA']",
            "iban": f"{settlement}/SpecifiedTradeSettlementPaymentMeans"
            "/PayeePartyCreditorFinancialAccount/IBANID",
        },
        served=f"{transaction}/Applicable{header}TradeDelivery/{delivered}|{settlement}/{period}",
        buyer=f"{buyer}/SpecifiedLegalOrganization/TradingBusinessName"
        f"|{buyer}/SpecifiedTaxRegistration/ID",
        cites=f"{cited}/IssuerAssignedID|{settlement}/SpecifiedAdvancePayment"
        "/InvoiceSpecifiedReferencedDocument/IssuerAssignedID",
        notes=f"{document}/Name|{document}/IncludedNote/Content"
        f"|{settlement}/SpecifiedTradePaymentTerms/Description"
        f"|{settlement}/ApplicableTradeTax/ExemptionReason",
        means=f"{settlement}/SpecifiedTradeSettlementPaymentMeans/TypeCode",
        totals=TotalPaths(
            lines=f"{totals}/LineTotalAmount",
            charges=f"{totals}/ChargeTotalAmount",
            allowances=f"{totals}/AllowanceTotalAmount",
            tax=f"{totals}/TaxTotalAmount",
            prepaid=f"{totals}/TotalPrepaidAmount",
            rounding=f"{totals}/RoundingAmount",
            due=f"{totals}/DuePayableAmount",
        ),
        terms=TermPaths(
            each=f"{settlement}/SpecifiedTradePaymentTerms",
            text="Description",
            due="DueDateDateTime",
            discount_percent=f"{discount}/CalculationPercent",
            discount_start=f"{discount}/BasisDateTime",
            discount_days=f"{discount}/BasisPeriodMeasure[@unitCode='DAY']",
        ),
        lines=LinePaths(
            each=f"{transaction}/IncludedSupplyChainTradeLineItem",
            description="SpecifiedTradeProduct/Name|SpecifiedTradeProduct/Description",
            quantity=f"Specified{line}TradeDelivery/BilledQuantity",
            price=f"{price}/ChargeAmount",
            price_quantity=f"{price}/BasisQuantity",
            amount=f"Specified{line}TradeSettlement/{line_total}/LineTotalAmount",
            adjustments=f"Specified{line}TradeSettlement/SpecifiedTradeAllowanceCharge",
            served=f"Specified{line}TradeDelivery/{delivered}"
            f"|Specified{line}TradeSettlement/{period}",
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
            category="CategoryCode",
            type="TypeCode",
        ),
        shipping=f"{settlement}/SpecifiedLogisticsServiceCharge/AppliedAmount",
    )


_SELLER, _BUYER = "AccountingSupplierParty/Party", "AccountingCustomerParty/Party"
_SERVED = "Delivery/ActualDeliveryDate|InvoicePeriod/EndDate"
_UBL = Syntax(
    name="ubl",
    profile="CustomizationID",
    type_code="InvoiceTypeCode|CreditNoteTypeCode",
    fields={
        "invoicenumber": "ID",
        "documentdate": "IssueDate",
        "creditorname": f"{_SELLER}/PartyLegalEntity/RegistrationName|{_SELLER}/PartyName/Name",
        "grossamount": "LegalMonetaryTotal/TaxInclusiveAmount",
        "netamount": "LegalMonetaryTotal/TaxExclusiveAmount",
        "ordernumber": "OrderReference/ID|OrderReference/SalesOrderID",
        "customernumber": f"{_BUYER}/PartyIdentification/ID",
        "currency": "DocumentCurrencyCode",
        "buyername": f"{_BUYER}/PartyLegalEntity/RegistrationName|{_BUYER}/PartyName/Name",
        "vatid": f"{_SELLER}/PartyTaxScheme/TaxScheme[ID='VAT']/../CompanyID",
        "iban": "PaymentMeans/PayeeFinancialAccount/ID",
    },
    served=_SERVED,
    buyer=f"{_BUYER}/PartyName/Name|{_BUYER}/PartyTaxScheme/CompanyID",
    cites="BillingReference/InvoiceDocumentReference/ID",
    notes="Note|PaymentTerms/Note|TaxTotal/TaxSubtotal/TaxCategory/TaxExemptionReason",
    means="PaymentMeans/PaymentMeansCode",
    totals=TotalPaths(
        lines="LegalMonetaryTotal/LineExtensionAmount",
        charges="LegalMonetaryTotal/ChargeTotalAmount",
        allowances="LegalMonetaryTotal/AllowanceTotalAmount",
        tax="TaxTotal/TaxAmount",
        prepaid="LegalMonetaryTotal/PrepaidAmount",
        rounding="LegalMonetaryTotal/PayableRoundingAmount",
        due="LegalMonetaryTotal/PayableAmount",
        for_others="PrepaidPayment/PaidAmount",
    ),
    terms=TermPaths(
        each="PaymentTerms",
        text="Note",
        due="PaymentDueDate",
        discount_percent="SettlementDiscountPercent",
        discount_end="SettlementPeriod/EndDate",
        invoice_due="DueDate|PaymentMeans/PaymentDueDate",
    ),
    lines=LinePaths(
        each="InvoiceLine|CreditNoteLine",
        description="Item/Name|Item/Description",
        quantity="InvoicedQuantity|CreditedQuantity",
        price="Price/PriceAmount",
        price_quantity="Price/BaseQuantity",
        amount="LineExtensionAmount",
        adjustments="AllowanceCharge",
        served=_SERVED,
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
        category="TaxCategory/ID",
        type="TaxCategory/TaxScheme/ID",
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
        replace(_UBL, usual_kind="creditnote")
    ),
}  # fmt: skip
"""By the root element's qualified name."""

ENVELOPE = (
    "{http://www.unece.org/cefact/namespaces/StandardBusinessDocumentHeader}"
    "StandardBusinessDocument"
)
"""Peppol's wrapper: a header, and then the invoice."""

KINDS = {
    str(code): kind
    for kind, codes in {
        "creditnote": (81, 83, 261, 262, 296, 308, 381, 396, 420, 458, 502, 503, 532),
        "proforma": (325,),
        "order": (220, 230, 231),
        "quote": (310,),
        "deliverynote": (270, 351),
    }.items()
    for code in codes
}
"""By type code (UNTDID 1001). Every other code is the usual kind of its root element."""

PAYMENTS = {
    str(code): payment
    for payment, codes in {
        "debit": (49, 59),
        "transfer": (30, 31, 42, 58),
        "paid": (10, 48, 54, 55, 68),
    }.items()
    for code in codes
}
"""By the code of a way to pay (UNTDID 4461). Where several are offered, the first here counts."""
