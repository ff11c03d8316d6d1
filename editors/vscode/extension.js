const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
  const command = vscode.workspace.getConfiguration("dotsim").get("path", "sim");
  const models = vscode.workspace.createFileSystemWatcher("**/*.sim");
  context.subscriptions.push(models);
  client = new LanguageClient(
    "dotsim",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "sim" })),
      synchronize: { fileEvents: models },
    },
  );
  try {
    await client.start();
  } catch {
    client = undefined;
    vscode.window.showErrorMessage(`Could not start "${command} lsp". Put sim on the PATH, or set dotsim.path.`);
  }
}

async function deactivate() {
  await client?.stop();
}

module.exports = { activate, deactivate };
