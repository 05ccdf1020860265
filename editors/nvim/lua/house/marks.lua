-- The extmarks that show a question or a session in a buffer.

local actions = require("house.actions")
local invisible = require("house.invisible")
local paint = require("house.paint")

local M = {}

local TONES = { good = "HouseGood", error = "HouseProblem", plain = "HouseHint", busy = "HouseComment" }

---All that a person should know before they answer.
---@param file? table
---@return [string, string][]
function M.about(question, file)
  local command = question.command and not question.message:find(question.command, 1, true) and question.command
  local flags = vim.tbl_filter(function(flag)
    return not question.message:find(flag.words, 1, true)
  end, question.flags)
  local special = file and (#question.files > 1 or file.note ~= "" or file.status ~= "modified")
  return {
    { ("%s %s: %s"):format(question.kind, question.id, question.message), "HouseQuestion" },
    { command and "$ " .. command or "", "HouseQuestion" },
    { file and special and ("%s: %s"):format(file.path, file.detail) or "", "HouseQuestion" },
    { paint.flags(flags), "HouseProblem" },
    { file and file.warning or "", "HouseProblem" },
    { question.cut, "HouseProblem" },
    { file and file.cut or "", "HouseProblem" },
    { question.amended and "You have edited this change, and approving applies your version." or "", "HouseComment" },
  }
end

---@param page house.Page
local function caption(page, question, file, hunk)
  local parts = M.about(question, file)
  table.insert(parts, { actions.hint(question, file, hunk), "HouseHint" })
  if hunk ~= file.hunks[1] then
    parts = {
      { ("%s %s, hunk %d: %s"):format(question.kind, question.id, hunk.number, question.title), "HouseQuestion" },
      { #hunk.actions > 0 and ":House hunk takes only this one, and :House approve takes all" or "", "HouseHint" },
    }
  end
  table.insert(parts, 2, { hunk.note, "HouseQuestion" })
  table.insert(parts, 2, { hunk.cut, "HouseProblem" })
  return paint.caption(page, parts)
end

---@param page house.Page
function M.hunk(page, question, file, hunk)
  local is_applied = file.holds == "added"
  local present, absent = is_applied and hunk.added or hunk.removed, is_applied and hunk.removed or hunk.added
  local style = is_applied and paint.ADDED or paint.REMOVED
  local first, last = hunk.range.start.line, hunk.range["end"].line
  if #present > 0 and first < vim.api.nvim_buf_line_count(page.buffer) then
    vim.api.nvim_buf_set_extmark(page.buffer, page.namespace, first, 0, {
      end_row = math.min(last, vim.api.nvim_buf_line_count(page.buffer) - 1),
      -- All of a new file in green would hide its syntax.
      line_hl_group = file.status ~= "added" and style.text or nil,
      sign_text = style.sign,
      sign_hl_group = style.gutter,
      priority = 20,
    })
    paint.words(page, first, present, absent)
    invisible.spell(page.buffer, page.namespace, first, last - first + 1)
    paint.whitespace(page, first, hunk.note ~= "" and #present or 0)
  end

  local below = caption(page, question, file, hunk)
  local lines = paint.absent_lines(page, absent, present, is_applied and paint.REMOVED or paint.ADDED)
  if file.status ~= "modified" or file.binary then
    paint.hang(page, first, vim.list_extend(below, lines), true)
  elseif hunk.cut ~= "" or #present + #lines > vim.o.lines / 2 then
    -- Under a long hunk, its caption would be off the screen.
    paint.hang(page, first, vim.list_extend(below, is_applied and lines or {}), true)
    paint.hang(page, last, is_applied and {} or lines, hunk.above)
  elseif is_applied and #present > 0 then
    paint.hang(page, first, lines, true)
    paint.hang(page, last, below, false)
  else
    paint.hang(page, last, vim.list_extend(lines, below), hunk.above)
  end
end

---What a session or a question with no file has to say, under the timeline's last line.
---@param page house.Page
function M.footer(page, subject)
  local parts = subject.message and M.about(subject) or { { subject.text, TONES[subject.tone] or "HouseQuestion" } }
  table.insert(parts, { actions.hint(subject), "HouseHint" })
  paint.hang(page, math.huge --[[@as integer]], paint.caption(page, parts), false)
end

return M
