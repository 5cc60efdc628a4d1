const spec = JSON.parse(document.getElementById("description").textContent);

// The page has its own title, so Swagger UI's block shrinks to the description.
const plainIntroduction = ({ React }) => ({
  components: { InfoContainer: () => React.createElement("p", { className: "about" }, spec.info.description) },
});

SwaggerUIBundle({
  spec,
  dom_id: "#reference",
  plugins: [plainIntroduction],
  validatorUrl: null, // an outside service
  defaultModelsExpandDepth: -1,
});
