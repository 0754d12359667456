const reference = document.getElementById("reference");
const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
document.documentElement.classList.toggle("dark-mode", isDark);

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.document,
  defaultModelsExpandDepth: -1,
  // By default it would send the document's address to a validator on the web.
  validatorUrl: null,
  // The page has a heading of its own, and there is only one server to pick.
  plugins: [() => ({ components: { InfoContainer: () => null, ServersContainer: () => null } })],
});
