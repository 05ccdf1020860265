-- Finding `house`.

local config = require("house.config")

local M = {}

local INSTALL = "Install it with `pipx install PATH-OR-GIT-URL-OF-THE-CHECKOUT`, or set `path` in setup()."
local IN_VENV = vim.fn.has("win32") == 1 and "Scripts/house.exe" or "bin/house"

---@param root string
---@return string? path
---@return string where where it was found, or why it wasn't and how to mend that
function M.find(root)
  if config.options.path then
    local path = vim.fn.exepath(vim.fs.normalize(config.options.path))
    if path == "" then
      return nil, ("`path` is %s, which is no program. %s"):format(config.options.path, INSTALL)
    end
    return path, "the path option"
  end
  if vim.fn.executable("house") == 1 then
    return vim.fn.exepath("house"), "PATH"
  end
  for _, venv in ipairs({ ".venv", "venv" }) do
    local path = vim.fs.joinpath(root, venv, IN_VENV)
    if vim.fn.executable(path) == 1 then
      -- A cloned repository can bring this file, and opening a folder must run nothing of its own unasked.
      if vim.secure.read(path) then
        return path, "the workspace's " .. venv
      end
      return nil, ("%s/%s isn't trusted. Open it, run :trust, then :House restart."):format(venv, IN_VENV)
    end
  end
  -- pipx and uv install here, and a Neovim started from the desktop may not have it on PATH.
  for _, folder in ipairs({ "$PIPX_BIN_DIR", "$UV_TOOL_BIN_DIR", "$XDG_BIN_HOME", "~/.local/bin" }) do
    local path = vim.fs.normalize(folder .. "/house")
    if vim.fn.isabsolutepath(path) == 1 and vim.fn.executable(path) == 1 then
      return path, folder
    end
  end
  return nil, "`house` is not on PATH, in the workspace's venv or in ~/.local/bin. " .. INSTALL
end

return M
