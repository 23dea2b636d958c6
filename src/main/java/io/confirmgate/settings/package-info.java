/** What Quarkus's configuration lacks. The settings themselves are mappings beside their features. */
@NullMarked
package io.confirmgate.settings;

import org.jspecify.annotations.NullMarked;
