package io.confirmgate.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** A test that takes half a minute or more, and so runs only with {@code scripts/test --all}. */
@Retention(RetentionPolicy.RUNTIME)
@Tag("slow")
public @interface Slow {}
