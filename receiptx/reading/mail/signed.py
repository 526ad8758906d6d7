"""What a digital signature wraps (CMS, RFC 5652). The signature itself is not verified."""

from contextlib import suppress

from receiptx.errors import DocumentError
from receiptx.reading.files.formats import is_mime_entity, is_signed_or_encrypted


def signed_content(data: bytes) -> bytes:
    from asn1crypto.cms import ContentInfo

    wrapped = ContentInfo.load(data)
    if wrapped["content_type"].native != "signed_data":
        raise DocumentError("encrypted: save the bill from your mail program, and read that file")
    content: bytes | None = wrapped["content"]["encap_content_info"]["content"].native
    if not content:
        raise DocumentError("a digital signature without its document")
    return content


def signed_entity(data: bytes) -> bytes | None:
    """Return the text and attachments that an smime.p7m holds, as one MIME entity.

    Return None for anything else, which is then read, or refused, as any attachment is.
    """
    if is_signed_or_encrypted(data):
        with suppress(DocumentError, ValueError):
            data = signed_content(data)
    return data if is_mime_entity(data) else None
