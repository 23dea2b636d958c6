/** The API's resources, and the steps that a request takes from there to its reply. */
@NullMarked
package io.confirmgate.http;

import org.jspecify.annotations.NullMarked;
