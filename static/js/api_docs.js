const spec = JSON.parse(document.getElementById("description").textContent);

// The page has its own title, so Swagger UI's block shrinks to the description.
const plainIntroduction = ({ React }) => ({
  components: {
    InfoContainer: () => [
      React.createElement("h2", { key: "version" }, `Version ${spec.info.version}`),
      React.createElement("p", { key: "about", className: "about" }, spec.info.description),
    ],
  },
});

SwaggerUIBundle({
  spec,
  dom_id: "#reference",
  plugins: [plainIntroduction],
  validatorUrl: null, // an outside service
  defaultModelsExpandDepth: -1,
});
