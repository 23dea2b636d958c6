// A NestJS microservice. Its decorators are called as functions, which spares the tests a compiler.
require("reflect-metadata");
const { Controller, Module } = require("@nestjs/common");
const { NestFactory } = require("@nestjs/core");
const { EventPattern, Transport } = require("@nestjs/microservices");

class Orders {
  created(order) {
    console.log(`handled ${JSON.stringify(order)}`);
  }
}
EventPattern("order.created")(Orders.prototype, "created", Object.getOwnPropertyDescriptor(Orders.prototype, "created"));
Controller()(Orders);

class App {}
Module({ controllers: [Orders] })(App);

NestFactory.createMicroservice(App, {
  transport: Transport.RMQ,
  options: { urls: [process.argv[2]], queue: "notifications" },
}).then((app) => app.listen());
