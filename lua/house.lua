-- Plugin managers put a repository's root on 'runtimepath', and the Neovim plugin is the folder editors/nvim.
-- Whichever comes first, require("house") or plugin/house.lua, adds that folder: its modules, help and health check.

local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local plugin = root .. "/editors/nvim"
vim.opt.runtimepath:prepend(vim.fn.escape(plugin, ","))
return dofile(plugin .. "/lua/house/init.lua")
