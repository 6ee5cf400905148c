const viewer = document.getElementById("viewer");
SwaggerUIBundle({
  domNode: viewer,
  url: viewer.dataset.schema,
  validatorUrl: null, // By default it sends the schema's address to another host.
  defaultModelsExpandDepth: 0,
});
