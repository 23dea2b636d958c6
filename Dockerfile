# The JVM image, which k8s/ and compose.yaml use:  docker build -t confirmgate:0.2.0 .

FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /build
COPY .mvn .mvn
COPY pom.xml .
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 mvn -B -ntp package -Dmaven.test.skip=true

FROM eclipse-temurin:25-jre AS app
WORKDIR /app
# Libraries first: they change least, so their layer is reused.
COPY --from=build /build/target/quarkus-app/lib lib
COPY --from=build /build/target/quarkus-app/quarkus quarkus
COPY --from=build /build/target/quarkus-app/app app
COPY --from=build /build/target/quarkus-app/quarkus-run.jar .

# The ahead-of-time cache fits only the JVM and the jars that made it, so it is made on top of both.
FROM app AS train
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends curl rabbitmq-server wrk
COPY . /source
RUN /source/scripts/train /app

FROM app
COPY --from=train /app/app.aot .
COPY src/main/docker/jvm.options .
# Loopback is unreachable from outside a container. On an open address the gateway starts only with clients configured.
ENV QUARKUS_HTTP_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8080 9000
# No shell in between, so SIGTERM reaches the JVM and starts the drain.
ENTRYPOINT ["java", "@jvm.options", "-XX:AOTCache=/app/app.aot", "-jar", "/app/quarkus-run.jar"]
