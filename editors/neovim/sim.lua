vim.filetype.add({ extension = { sim = "sim" } })
vim.lsp.config("sim", { cmd = { "sim", "lsp" }, filetypes = { "sim" } })
vim.lsp.enable("sim")
