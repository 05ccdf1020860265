-- The public functions. The server decides everything; the plugin draws what it sends.

local state = require("house.state")

local M = {}

local TONES = { warning = "HouseAttention", error = "HouseAttention" }
local PARTS = {
  "highlights",
  "notices",
  "documents",
  "inline",
  "gutter",
  "blame",
  "comments",
  "amend",
  "diff",
  "lists",
  "past_prompts",
  "screen",
  "commands",
  "workspace",
}

---@param options? table see `:help house-options`
function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.notify("house needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  end
  local problem = require("house.config").set(options or {})
  if problem then
    return vim.notify(("house: %s See :help house-options."):format(problem), vim.log.levels.ERROR)
  end
  local group = vim.api.nvim_create_augroup("house", {})
  local function on(events, callback, pattern, nested)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback, pattern = pattern, nested = nested })
  end
  for _, part in ipairs(PARTS) do
    require("house." .. part).setup(on)
  end
end

---Plain text such as "house: leg 2 · 47/60 · 1 held". Empty while no server runs.
---@return string
function M.status()
  return state.status.text
end

---@return boolean waits whether something waits for the person
function M.attention()
  return state.status.attention
end

---The status as a 'statusline' item that stands out when something waits, and leads to it when clicked.
---@return string
function M.statusline()
  local text = M.status():gsub("%%", "%%%%")
  if text == "" then
    return ""
  end
  local group = M.attention() and "HouseAttention" or TONES[state.status.tone]
  local item = group and ("%%#%s# %s %%*"):format(group, text) or (" %s "):format(text)
  return "%@v:lua.require'house'.open@" .. item .. "%X"
end

---Go to what waits, else to the review, else to the latest session's timeline.
function M.open()
  require("house.places").open()
end

return M
