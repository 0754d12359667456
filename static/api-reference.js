const reference = document.getElementById("reference");
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.document,
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false, // its colours are too faint
  // By default it would send the document's address to a validator on the web.
  validatorUrl: null,
  // The page has a heading of its own, and there is only one server to pick.
  plugins: [() => ({ components: { InfoContainer: () => null, ServersContainer: () => null } })],
});
