package io.confirmgate;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");

    @ParameterizedTest
    @CsvSource({
        "message, message",
        "settings, message",
        "rabbitmq, message settings",
        "admission, message settings",
        "idempotency, message settings",
        "access, message settings",
        "topology, message settings rabbitmq",
        "http.connection, settings",
        "webhooks, message settings access",
        "schemas, message settings access",
        "http.decode, message settings admission webhooks",
        "http.reply, message http.connection",
        "http, message access admission idempotency webhooks schemas http.connection http.decode http.reply"
    })
    void aPackageUsesOnlyTheOnesBelowIt(String name, String below) {
        String[] allowed = Stream.of((name + " " + below).split(" "))
                .map(part -> "io.confirmgate." + part)
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("io.confirmgate." + name)
                .should()
                .dependOnClassesThat(resideInAPackage("io.confirmgate..").and(resideOutsideOfPackages(allowed)))
                .check(PRODUCT);
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyOnePackageSpeaksAmqp() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..rabbitmq", "..nativeimage")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.rabbitmq..")
                .check(PRODUCT);
    }

    @Test
    void messagesNeedOnlyTheJdk() {
        classes()
                .that()
                .resideInAPackage("..message")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("..message", "java..", "org.jspecify..")
                .check(PRODUCT);
    }
}
