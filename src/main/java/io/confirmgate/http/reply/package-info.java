/** Outcomes become responses. */
@NullMarked
package io.confirmgate.http.reply;

import org.jspecify.annotations.NullMarked;
