-- What the server last sent. docs/lsp.md has the shapes.

local M = {}

function M.clear()
  M.status = { text = "", attention = false, questions = 0, sessions = {}, houses = {} }
  M.view = { questions = {} }
  M.review = { files = 0, text = "", cut = "", prompts = {}, comments = {}, actions = {} }
  M.hunks = {} ---@type table<integer, table> the unreviewed hunks of each open buffer
  M.earlier = {} -- the questions of the view before: an answer's result may arrive after its question has gone
  M.done = nil
  M.offer = nil -- a notice whose actions nothing else offers, until the next command
end

---Keep the person's latest answer at hand for :House undo.
---@param id string the question
---@param result { trial: string, message: string }
function M.note_done(id, result)
  local question = M.question(id) or M.question(id, M.earlier) or { files = {} }
  M.done = {
    id = result.trial,
    message = result.message,
    files = vim.tbl_map(function(file)
      return { path = file.path, uri = file.fileUri, hunks = {} }
    end, question.files),
    actions = {
      { name = "undo", title = "Undo", command = "house.undo", arguments = { { id = result.trial } } },
      { name = "showDiff", title = "Show diff", command = "house.showDiff", arguments = { { id = result.trial } } },
    },
  }
end

function M.changed()
  vim.api.nvim_exec_autocmds("User", { pattern = "HouseUpdate", modeline = false })
  vim.cmd("redrawstatus!")
end

---@param id string
---@param among? table[] the open questions, by default
---@return table? question
function M.question(id, among)
  return vim.iter(among or M.view.questions):find(function(question)
    return question.id == id
  end)
end

---The buffer of a URI, if it is loaded.
---@param uri? string
---@return integer?
function M.buffer(uri)
  return uri and vim.fn.bufloaded(vim.uri_to_fname(uri)) == 1 and vim.uri_to_bufnr(uri) or nil
end

---The buffer of a URI. A new one is named as :edit would name it.
---@param uri string
---@return integer
function M.add_buffer(uri)
  return vim.startswith(uri, "file:") and vim.fn.bufadd(vim.fn.fnamemodify(vim.uri_to_fname(uri), ":."))
    or vim.uri_to_bufnr(uri)
end

M.clear()

return M
