"use strict";
// What a person types, in the spelling of a truth file. Each reader returns the value, or throws.

function readText(text) {
  if (/^\d([.,]\d+)?E\+\d+$/i.test(text)) throw new Error("Type all the digits.");
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}

function readAmount(text) {
  const bare = text.replace(/[€$£'’]|EUR|CHF|USD|GBP|\s(?=\d{3}(?!\d))/gi, "").trim();
  const [, before, number, after] = /^([-−–]?)\s*([\d.,]+?)(?:,-+)?\s*([-−–]?)$/.exec(bare) ?? [];
  const parts =
    /^(\d{1,13})(?:[.,](\d\d?))?$/.exec(number) ??
    /^([1-9]\d{0,2}(?:\.\d{3}){1,3}),(\d\d?)$/.exec(number) ??
    /^([1-9]\d{0,2}(?:,\d{3}){1,3})\.(\d\d?)$/.exec(number);
  if (!parts) throw new Error("Type an amount with two decimals, such as 1234,50 or 1234.50.");
  const whole = Number(parts[1].replace(/\D/g, ""));
  return `${before || after ? "-" : ""}${whole}.${(parts[2] ?? "").padEnd(2, "0")}`;
}

function readDate(text) {
  let [, year, , month, day] = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/.exec(text) ?? [];
  const typed = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/.exec(text);
  if (typed) {
    [, day, , month, year] = typed;
    if (year.length === 2) year = (year < "60" ? "20" : "19") + year;
    if (typed[2] !== "." && +month > 12) [day, month] = [month, day];
    else if (typed[2] !== "." && +day <= 12 && +day !== +month) {
      throw new Error("Day or month first? Type 2026-06-09 or 9.6.2026.");
    }
  }
  if (!(year >= 1900)) throw new Error("Type a date, such as 2026-06-09 or 9.6.2026.");
  if (+month < 1 || +month > 12) throw new Error(`There is no such month: ${+month}.`);
  const date = new Date(Date.UTC(year, month - 1, day));
  if (date.getUTCMonth() !== month - 1) {
    const last = new Date(Date.UTC(year, month, 0));
    const name = last.toLocaleDateString("en", { month: "long", year: "numeric", timeZone: "UTC" });
    throw new Error(`There is no such day: ${name} has ${last.getUTCDate()} days.`);
  }
  return date.toISOString().slice(0, 10);
}

function readCurrency(text) {
  const code = { "€": "EUR", EURO: "EUR", "£": "GBP" }[text.toUpperCase()] ?? text.toUpperCase();
  if (Intl.supportedValuesOf("currency").includes(code)) return code;
  throw new Error("Type a currency's three letters, such as EUR, USD or SEK.");
}

function readRate(text) {
  const rate = text.replace(/\s*%$/, "").replace(",", ".");
  if (/^\d\d?(\.\d{1,4})?$/.test(rate)) return String(Number(rate));
  throw new Error("Type a rate in percent, such as 19 or 5,5.");
}

// `within` cuts the value out of a word such as "Datum:09.06.26".
const AMOUNT = { read: readAmount, within: /-?\d[\d.,']*\d-?/ };
const READERS = {
  creditorname: { read: readText },
  invoicenumber: { read: readText, within: /[^:#]+$/ },
  documentdate: { read: readDate, within: /\d+([-/.])\d+\1\d{2,4}/ },
  grossamount: AMOUNT,
  netamount: AMOUNT,
  currency: { read: readCurrency, within: /[A-Z]{3}|[€£]/ },
  rate: { read: readRate, within: /\d+([.,]\d+)?/ },
  net: AMOUNT,
  tax: AMOUNT,
};
const FIVE = ["creditorname", "invoicenumber", "documentdate", "grossamount", "netamount"];
const NAMES = [...FIVE, "currency"];
const TAX_COLUMNS = ["rate", "net", "tax"];

function readField(name, text) {
  try {
    return { value: text.trim() ? READERS[name].read(text.trim()) : null };
  } catch (error) {
    return { problem: error.message };
  }
}

const respelt = (name, text) => readField(name, text).value ?? text.trim();
const numberOf = (name, text) => Number(readField(name, text).value ?? NaN);
const partOf = (name, word) => READERS[name].within?.exec(word)?.[0] ?? word;
