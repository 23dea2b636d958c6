package io.confirmgate.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** A test that needs more than the system's packages, and so runs only with {@code scripts/test --all}. */
@Retention(RetentionPolicy.RUNTIME)
@Tag("outside-tools")
public @interface NeedsOutsideTools {}
