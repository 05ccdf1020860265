-- A key pressed twice must not also take the change that slid under the cursor after the first press.

local M = {}

local SLIP_MS = 1500

---@type { name: string, line: integer, at: number }? `at` is when the server's reply arrived
local last
local running ---@type string?

---Run a subcommand, unless it is the same one again, at once, with the cursor where it was.
---@param name string
---@param run function
---@return boolean ran
function M.unless_repeated(name, run)
  if last and last.name == name and last.line == vim.fn.line(".") and vim.uv.now() - last.at < SLIP_MS then
    last.at = math.max(last.at, vim.uv.now()) -- a key that is held down never gets through
    return false
  end
  running = name
  run()
  running = nil
  return true
end

---A command is on its way to the server.
function M.sent()
  last = running and { name = running, line = vim.fn.line("."), at = math.huge }
end

function M.replied()
  if last then
    last.at = vim.uv.now()
  end
end

---The plugin, not the person, has moved the cursor.
function M.carried()
  if last then
    last.line = vim.fn.line(".")
  end
end

---The person has gone somewhere, or the command came to nothing.
function M.forget()
  last = nil
end

return M
