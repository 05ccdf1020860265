local M = {}

local DEFAULTS = { inline = true, blame = false, run = {} }
local TYPES = { path = "string", inline = "boolean", blame = "boolean", notify = "function", run = "table" }

---@type { path: string?, inline: boolean, blame: boolean, notify: function?, run: table }
M.options = vim.deepcopy(DEFAULTS)

---@return string? problem
function M.set(options)
  if type(options) ~= "table" then
    return "setup() takes a table."
  end
  for name, value in pairs(options) do
    if not TYPES[name] then
      return ("there is no option `%s`."):format(name)
    elseif type(value) ~= TYPES[name] then
      return ("`%s` must be a %s."):format(name, TYPES[name])
    end
  end
  M.options = vim.tbl_extend("force", DEFAULTS, options)
end

return M
