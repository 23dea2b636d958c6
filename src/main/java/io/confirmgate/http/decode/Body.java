package io.confirmgate.http.decode;

/** A request's body, and the limit on each message that comes out of it. */
@SuppressWarnings("ArrayRecordComponent") // It is never copied or compared.
public record Body(byte[] bytes, SizeLimit messageLimit) {}
