-- What the server last sent. docs/lsp.md has the shapes.

local M = {}

function M.clear()
  M.status = { text = "", attention = false, questions = 0, sessions = {} }
  M.view = { questions = {}, landings = {} }
  M.earlier = {} -- the questions of the view before: an answer's result may arrive after its question has gone
  M.done = nil
end

---Keep the person's latest answer at hand for :House undo. The view lists only what landed unasked.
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

M.clear()

return M
