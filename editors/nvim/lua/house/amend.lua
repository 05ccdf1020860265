-- The person's own version of a held change: the right side of its diff, made editable.

local documents = require("house.documents")
local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")

local M = {}

---@type table<integer, { question: string, uri: string, path: string, sent: table?, answered: boolean? }> by buffer
local drafts = {}

local function lines_of(buffer)
  return vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
end

---Give the server each version that it doesn't have, as it won't after a restart.
local function send()
  local client = server.client()
  for buffer, draft in pairs(client and drafts or {}) do
    local version = { client and client.id, vim.b[buffer].changedtick }
    if not vim.deep_equal(version, draft.sent) then
      local text = vim.bo[buffer].modified and table.concat(lines_of(buffer), "\n") .. "\n" or vim.NIL
      draft.sent = server.notify("house/amend", { uri = draft.uri, text = text }) and version
    end
  end
end

---@param question string
---@param file table an editable file of it, whose right side is loaded
function M.begin(question, file)
  local buffer = vim.uri_to_bufnr(file.afterUri)
  if not drafts[buffer] then
    local options = vim.bo[buffer]
    -- With 'acwrite', quitting warns that the text would be lost.
    options.buftype, options.modifiable, options.modified, options.undolevels =
      "acwrite", true, false, vim.go.undolevels
    drafts[buffer] = { question = question, uri = file.afterUri, path = file.path }
  end
end

---End the drafts whose questions have closed. Text that the person didn't answer with is kept for them.
function M.end_closed_drafts()
  for buffer, draft in pairs(drafts) do
    if not state.question(draft.question) then
      drafts[buffer] = nil
      local options = vim.bo[buffer]
      if options.modified and not draft.answered then
        local copy = vim.api.nvim_create_buf(true, false)
        vim.api.nvim_buf_set_lines(copy, 0, -1, false, lines_of(buffer))
        vim.bo[copy].filetype = options.filetype
        local words = "The question about %s closed while you were editing it. :buffer %d has your version."
        notices.show(words:format(draft.path, copy), vim.log.levels.WARN)
      end
      options.modified, options.buftype, options.modifiable = false, "nofile", false
      documents.refresh(draft.uri)
    end
  end
end

---@param question? string one that the person has answered, or tried to in vain
---@param answered boolean
function M.note_answer(question, answered)
  for _, draft in pairs(drafts) do
    if draft.question == question then
      draft.answered = answered
    end
  end
end

function M.setup(on)
  on({ "TextChanged", "TextChangedI", "TextChangedP" }, send, "house://*")
  on("User", send, "HouseUpdate")
  on("User", function(event)
    send()
    M.note_answer(event.data.id, true)
  end, "HouseCommand")
  -- Not an approval, because plugins and :wall write buffers by themselves.
  on("BufWriteCmd", function()
    notices.reply(":House approve applies your version, and :edit! drops it.")
  end, "house://*")
  on("BufUnload", function(event)
    if drafts[event.buf] then
      server.notify("house/amend", { uri = drafts[event.buf].uri, text = vim.NIL })
      drafts[event.buf] = nil
    end
  end, "house://*")
end

return M
