/** Bounds on callers' connections and on what they make the server hold, which apply before any request is known. */
@NullMarked
package io.confirmgate.http.connection;

import org.jspecify.annotations.NullMarked;
