-- Edits a model in Neovim, set up by sim.lua alone. Run by .ci/neovim-test, in an empty folder.

local PATIENCE_MS = 20000

local function expect(what, found, wanted)
  if not vim.deep_equal(found, wanted) then
    error(("%s: expected %s, found %s"):format(what, vim.inspect(wanted), vim.inspect(found)), 2)
  end
end

local function await(what, holds)
  assert(vim.wait(PATIENCE_MS, holds, 10), "gave up waiting for " .. what)
end

local function line(number)
  return vim.fn.getline(number)
end

--- Puts the cursor on `text`. Neovim counts columns in bytes, and converts them for the server.
local function go_to(number, text)
  vim.api.nvim_win_set_cursor(0, { number, assert(line(number):find(text, 1, true)) - 1 })
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local response = assert(client:request_sync(method, params, PATIENCE_MS, vim.api.nvim_get_current_buf()))
  return assert(response.result, method .. " gave nothing")
end

local function field_of_each(items, field)
  return vim.tbl_map(function(item)
    return item[field]
  end, items)
end

local function diagnostics_follow_typing()
  await("a diagnostic", function()
    return #vim.diagnostic.get(0) > 0
  end)
  local found = vim.diagnostic.get(0)[1]
  expect("the underlined text", line(found.lnum + 1):sub(found.col + 1, found.end_col), "größr")
  assert(found.message:find("did you mean `größe`?", 1, true), found.message)
  vim.cmd("%s/größr/größe/")
  await("the diagnostic to go", function()
    return #vim.diagnostic.get(0) == 0
  end)
end

local function hover_shows_type_and_comment()
  go_to(4, "größe")
  local shown = ask("textDocument/hover").contents.value
  assert(shown:find("größe: Float", 1, true) and shown:find("in Metern", 1, true), shown)
end

local function outline_lists_declarations()
  expect("the outline", field_of_each(ask("textDocument/documentSymbol"), "name"), { "Käfer", "käfer" })
end

local function keywords_are_coloured()
  local column = assert(line(3):find("spawn", 1, true)) - 1
  await("colours", function()
    return #(vim.lsp.semantic_tokens.get_at_pos(0, 2, column) or {}) > 0
  end)
  local token = vim.lsp.semantic_tokens.get_at_pos(0, 2, column)[1]
  expect("the token", { token.type, token.start_col, token.end_col }, { "keyword", column, column + #"spawn" })
end

local function formatting_changes_the_buffer()
  vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
  expect("the formatted line", line(4), 'print("🦀 é", größe)')
end

local function members_follow_a_dot()
  vim.fn.append(4, 'print("🦀", käfer. ')
  go_to(5, ". ")
  vim.cmd("normal! l")
  local labels = field_of_each(ask("textDocument/completion"), "label")
  assert(vim.list_contains(labels, "wärme"), vim.inspect(labels))
  vim.cmd("5delete")
end

local function definition_opens_the_import()
  go_to(4, "größe")
  vim.lsp.buf.definition()
  await("the imported file", function()
    return vim.fn.expand("%:t") == "maße 1.sim"
  end)
  expect("the text at the cursor", line("."):sub(vim.fn.col(".")), "größe = 1.5 # in Metern")
end

local ok, failure = pcall(function()
  vim.fn.writefile({ 'let zeichen = "🦀"; param größe = 1.5 # in Metern' }, "maße 1.sim")
  vim.fn.writefile({
    'import "maße 1.sim"',
    "agent Käfer { var wärme = 0 }",
    "let käfer = spawn Käfer()",
    'print( "🦀 é",größr )',
  }, "käfer.sim")
  vim.o.hidden = true
  vim.cmd.edit("käfer.sim")
  diagnostics_follow_typing()
  hover_shows_type_and_comment()
  outline_lists_declarations()
  keywords_are_coloured()
  formatting_changes_the_buffer()
  members_follow_a_dot()
  definition_opens_the_import()
end)
io.stderr:write(ok and "Neovim test passed\n" or ("Neovim test failed: " .. failure .. "\n"))
vim.cmd(ok and "qall!" or "cquit!")
