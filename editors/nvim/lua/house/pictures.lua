-- A picture before and after. A terminal can't be relied on to draw one, so they go side by side on a page for the browser.

local actions = require("house.actions")
local diff = require("house.diff")
local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")

local M = {}

local FIGURE = '<figure style="float: left; max-width: 45%%"><figcaption>%s</figcaption>'
  .. '<img style="max-width: 100%%" src="data:image/png;base64,%s"></figure>' -- a browser goes by the bytes, not the type

---@return table? file of a question or of the review
local function file_here()
  local subjects = vim.list_extend(vim.list_slice(state.view.questions), state.review.prompts)
  return diff.here() or vim.iter(subjects):map(actions.file_here):next()
end

function M.open()
  local file = file_here()
  if not (file and file.binary and file.binary.picture) then
    return notices.reply("no picture has changed here.")
  end
  local figures = {}
  for _, side in ipairs({ { "before", file.beforeUri or file.baseUri }, { "after", file.afterUri or file.uri } }) do
    local name, uri = unpack(side)
    local bytes = file.binary[name] and server.request("house/bytes", { uri = uri })
    if file.binary[name] and not bytes then
      return notices.reply(("the house has no copy of %s as it was %s the change."):format(file.path, name))
    end
    table.insert(figures, bytes and FIGURE:format(name, bytes.base64) or nil)
  end
  local page = vim.fn.tempname() .. ".html"
  vim.fn.writefile(figures, page)
  local _, problem = vim.ui.open(page)
  notices.reply(problem and ("no browser could be started. Open %s."):format(page) or "opened in your browser.")
end

return M
