/** Requests become messages. */
@NullMarked
package io.confirmgate.http.decode;

import org.jspecify.annotations.NullMarked;
