/** JSON Schemas that bodies must satisfy. */
@NullMarked
package io.confirmgate.schemas;

import org.jspecify.annotations.NullMarked;
