"""One invented invoice in each e-invoice syntax."""

import io

import pypdfium2
from reportlab.pdfgen.canvas import Canvas

from receiptx.reading.einvoice.values import parse_einvoice

_RAM = "urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100"
_UBL = "urn:oasis:names:specification:ubl:schema:xsd"
_CII_ROOT = "urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"

CII = f"""<?xml version="1.0" encoding="UTF-8"?>
<r:CrossIndustryInvoice xmlns:r="{_CII_ROOT}" xmlns="{_RAM}">
<r:ExchangedDocument><ID>W-0042</ID><TypeCode>380</TypeCode>
 <IssueDateTime><DateTimeString format="102">20260609</DateTimeString></IssueDateTime>
</r:ExchangedDocument>
<r:SupplyChainTradeTransaction>
<IncludedSupplyChainTradeLineItem>
 <SpecifiedTradeProduct><Name>Dübel 8 mm</Name></SpecifiedTradeProduct>
 <SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>5.50</ChargeAmount>
  <BasisQuantity>100</BasisQuantity></NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
 <SpecifiedLineTradeDelivery><BilledQuantity>2000.00</BilledQuantity></SpecifiedLineTradeDelivery>
 <SpecifiedLineTradeSettlement>
  <SpecifiedTradeAllowanceCharge><ChargeIndicator><Indicator>false</Indicator></ChargeIndicator>
   <ActualAmount>10</ActualAmount></SpecifiedTradeAllowanceCharge>
  <SpecifiedTradeSettlementLineMonetarySummation><LineTotalAmount>100</LineTotalAmount>
  </SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
</IncludedSupplyChainTradeLineItem>
<ApplicableHeaderTradeAgreement>
 <SellerTradeParty><Name>Wendelin
   Eisenwaren GmbH</Name>
  <SpecifiedTaxRegistration><ID schemeID="FC">11/222/33333</ID></SpecifiedTaxRegistration>
  <SpecifiedTaxRegistration><ID schemeID="VA">DE136695976</ID></SpecifiedTaxRegistration>
 </SellerTradeParty>
 <BuyerTradeParty><ID>K-7</ID><Name>Kundin KG</Name></BuyerTradeParty>
 <BuyerOrderReferencedDocument><IssuerAssignedID>B-9</IssuerAssignedID>
 </BuyerOrderReferencedDocument>
</ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
 <SpecifiedTradeSettlementPaymentMeans><PayeePartyCreditorFinancialAccount>
  <IBANID>DE89 3704 0044 0532 0130 00</IBANID>
 </PayeePartyCreditorFinancialAccount></SpecifiedTradeSettlementPaymentMeans>
 <ApplicableTradeTax><CalculatedAmount>19.57</CalculatedAmount><BasisAmount>103</BasisAmount>
  <RateApplicablePercent>19.00</RateApplicablePercent></ApplicableTradeTax>
 <SpecifiedTradeAllowanceCharge><ChargeIndicator><Indicator>false</Indicator></ChargeIndicator>
  <ActualAmount>2</ActualAmount><Reason>Treuerabatt</Reason></SpecifiedTradeAllowanceCharge>
 <SpecifiedTradeAllowanceCharge><ChargeIndicator><Indicator>true</Indicator></ChargeIndicator>
  <ActualAmount>5</ActualAmount><Reason>Versandkosten</Reason></SpecifiedTradeAllowanceCharge>
 <SpecifiedTradePaymentTerms><DueDateDateTime><DateTimeString>20260709</DateTimeString>
 </DueDateDateTime></SpecifiedTradePaymentTerms>
 <SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>103</TaxBasisTotalAmount>
  <GrandTotalAmount>122.57</GrandTotalAmount><DuePayableAmount>22.57</DuePayableAmount>
 </SpecifiedTradeSettlementHeaderMonetarySummation>
</ApplicableHeaderTradeSettlement>
</r:SupplyChainTradeTransaction></r:CrossIndustryInvoice>"""

ZUGFERD_1 = CII
for _new, _old in {
    _CII_ROOT: "urn:ferd:CrossIndustryDocument:invoice:1p0",
    "CrossIndustryInvoice": "CrossIndustryDocument",
    "r:ExchangedDocument": "r:HeaderExchangedDocument",
    "r:SupplyChain": "r:SpecifiedSupplyChain",
    "HeaderTrade": "SupplyChainTrade",
    "LineTrade": "SupplyChainTrade",
    "HeaderMonetary": "Monetary",
    "LineMonetary": "Monetary",
    "RateApplicable": "Applicable",
    "IssuerAssignedID": "ID",
}.items():
    ZUGFERD_1 = ZUGFERD_1.replace(_new, _old)

UBL = f"""<?xml version="1.0" encoding="UTF-8"?>
<u:Invoice xmlns:u="{_UBL}:Invoice-2" xmlns="{_UBL}:CommonBasicComponents-2">
<ID>W-0042</ID><IssueDate>2026-06-09</IssueDate><DueDate>2026-07-09</DueDate>
<InvoiceTypeCode>380</InvoiceTypeCode><DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<OrderReference><ID>B-9</ID></OrderReference>
<AccountingSupplierParty><Party><PartyName><Name>Wendelin</Name></PartyName>
 <PartyTaxScheme><CompanyID>11/222/33333</CompanyID><TaxScheme><ID>FC</ID></TaxScheme>
 </PartyTaxScheme>
 <PartyTaxScheme><CompanyID>DE136695976</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme>
 </PartyTaxScheme>
 <PartyLegalEntity><RegistrationName>Wendelin Eisenwaren GmbH</RegistrationName>
 </PartyLegalEntity></Party></AccountingSupplierParty>
<AccountingCustomerParty><Party><PartyIdentification><ID>K-7</ID></PartyIdentification>
 <PartyName><Name>Kundin KG</Name></PartyName></Party>
</AccountingCustomerParty>
<PaymentMeans><PayeeFinancialAccount><ID>DE89370400440532013000</ID></PayeeFinancialAccount>
</PaymentMeans>
<AllowanceCharge><ChargeIndicator>false</ChargeIndicator>
 <AllowanceChargeReason>Treuerabatt</AllowanceChargeReason><Amount>2</Amount></AllowanceCharge>
<AllowanceCharge><ChargeIndicator>true</ChargeIndicator>
 <AllowanceChargeReasonCode>FC</AllowanceChargeReasonCode><Amount>5</Amount></AllowanceCharge>
<TaxTotal><TaxSubtotal><TaxableAmount>103</TaxableAmount><TaxAmount>19.57</TaxAmount>
 <TaxCategory><Percent>19</Percent></TaxCategory></TaxSubtotal></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>103</TaxExclusiveAmount>
 <TaxInclusiveAmount>122.57</TaxInclusiveAmount><PayableAmount>22.57</PayableAmount>
</LegalMonetaryTotal>
<InvoiceLine><InvoicedQuantity>2000</InvoicedQuantity>
 <LineExtensionAmount>100</LineExtensionAmount>
 <AllowanceCharge><ChargeIndicator>false</ChargeIndicator><Amount>10</Amount></AllowanceCharge>
 <Item><Name>Dübel 8 mm</Name></Item>
 <Price><PriceAmount>5.5</PriceAmount><BaseQuantity>100</BaseQuantity></Price></InvoiceLine>
</u:Invoice>"""

UBL_CREDIT_NOTE = UBL.replace("Invoiced", "Credited").replace("Invoice", "CreditNote")
PRINTED = ("Wendelin Eisenwaren GmbH", "Rechnung Nr. W-0042 vom 09.06.2026", "Summe 122,57 EUR")


def parse(text):
    return parse_einvoice(text.encode())


def write_invoices(folder, count):
    """Write `count` different e-invoices, which are the cheapest documents to read."""
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number:04}.xml" for number in range(count)]
    for path in paths:
        path.write_text(UBL.replace("W-0042", f"W-{path.stem}"), encoding="utf-8")
    return paths


def pdf_with(attachments, lines=PRINTED, relationship=None):
    """Return a digital invoice as a PDF, with the attachments given by name."""
    plain, hybrid = io.BytesIO(), io.BytesIO()
    canvas = Canvas(plain)
    for row, line in enumerate(lines):
        canvas.drawString(70, 750 - 20 * row, line)
    canvas.save()
    pdf = pypdfium2.PdfDocument(plain.getvalue())
    for name, text in attachments.items():
        pdf.new_attachment(name).set_data(text.encode())
    pdf.save(hybrid)
    if relationship:  # PDFium cannot write this key, and mends the offsets that it shifts.
        return hybrid.getvalue().replace(b"/EF", f"/AFRelationship/{relationship}/EF".encode())
    return hybrid.getvalue()
