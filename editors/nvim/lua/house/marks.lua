-- The extmarks that show a question in a buffer.

local actions = require("house.actions")
local rows = require("house.rows")
local verbs = require("house.verbs")

local M = {}

M.namespace = vim.api.nvim_create_namespace("house")

local ADDED = { sign = "+", text = "HouseAdded", gutter = "HouseAddedSign" }
local REMOVED = { sign = "-", text = "HouseRemoved", gutter = "HouseRemovedSign" }
-- The server sends no more of a hunk than this.
local MOST_LINES = 200

---@alias house.Page { buffer: integer, gutter: integer, width: integer, on_top: integer }

---@param page house.Page
local function gutter(page, sign, highlight)
  return { page.gutter > 1 and sign .. (" "):rep(page.gutter - 1) or (" "):rep(page.gutter), highlight }
end

---@param page house.Page
---@param line integer from 0
local function hang(page, line, lines, above)
  line = math.min(line, vim.api.nvim_buf_line_count(page.buffer) - 1)
  page.on_top = page.on_top + (above and line == 0 and #lines or 0)
  local mark = { virt_lines = lines, virt_lines_above = above, virt_lines_leftcol = true }
  vim.api.nvim_buf_set_extmark(page.buffer, M.namespace, line, 0, mark)
end

---The subcommands that apply to a subject, as ":House approve · deny".
local function hint(subject, hunk)
  local names = {}
  for _, verb in ipairs(verbs) do
    if verb.name ~= "log" and actions.find(subject, { verb.actions[1] }) then
      table.insert(names, verb.name)
    end
  end
  if hunk and #hunk.actions > 0 then
    table.insert(names, math.min(2, #names + 1), "hunk")
  end
  return #names > 0 and ":House " .. table.concat(names, " · ") or ""
end

---@param page house.Page
local function caption(page, text, commands)
  local lines = {}
  for _, part in ipairs({ { text, "HouseQuestion" }, { commands, "HouseHint" } }) do
    for _, line in ipairs(part[1] ~= "" and rows.words(part[1], page.width - 2) or {}) do
      table.insert(lines, { gutter(page, " ", "HouseHint"), { "▌ ", "HouseQuestion" }, { line, part[2] } })
    end
  end
  return lines
end

---The side of a hunk that the buffer doesn't hold, as virtual lines.
---@param page house.Page
local function absent_lines(page, absent, present, style)
  local lines = {}
  for index, line in ipairs(absent) do
    local chunks = { { line, style.text } }
    if #absent == #present then
      local head, changed, tail = rows.differing(line, present[index])
      chunks = { { head, style.text }, { changed, { style.text, "HouseChanged" } }, { tail, style.text } }
    end
    for number, row in ipairs(rows.wrap(chunks, page.width, vim.bo[page.buffer].tabstop)) do
      table.insert(row, 1, gutter(page, number == 1 and style.sign or " ", style.gutter))
      table.insert(row, { (" "):rep(vim.o.columns), style.text })
      table.insert(lines, row)
    end
  end
  return vim.list_extend(lines, #absent >= MOST_LINES and caption(page, "… :House diff shows all of it", "") or {})
end

---@param page house.Page
function M.hunk(page, question, file, hunk)
  local landed = (question.kind == "observed" or file.status == "added") and file.uri ~= file.beforeUri
  local present, absent = landed and hunk.added or hunk.removed, landed and hunk.removed or hunk.added
  local style = landed and ADDED or REMOVED
  local first, last = hunk.range.start.line, hunk.range["end"].line
  if #present > 0 and first < vim.api.nvim_buf_line_count(page.buffer) then
    vim.api.nvim_buf_set_extmark(page.buffer, M.namespace, first, 0, {
      end_row = math.min(last, vim.api.nvim_buf_line_count(page.buffer) - 1),
      -- All of a new file in green would hide its syntax.
      line_hl_group = file.status ~= "added" and style.text or nil,
      sign_text = style.sign,
      sign_hl_group = style.gutter,
      priority = 20,
    })
  end

  local text = ("%s %s: %s"):format(question.kind, question.id, question.message)
  local below = caption(page, file.note ~= "" and ("%s (%s)"):format(text, file.note) or text, hint(question, hunk))
  if hunk ~= file.hunks[1] then
    below = caption(page, ("%s %s, hunk %d"):format(question.kind, question.id, hunk.number), "")
  end
  local lines = absent_lines(page, absent, present, landed and REMOVED or ADDED)
  if file.status ~= "modified" then
    hang(page, first, vim.list_extend(below, lines), true)
  elseif landed and #present > 0 then
    hang(page, first, lines, true)
    hang(page, last, below, false)
  else
    hang(page, last, vim.list_extend(lines, below), hunk.above)
  end
end

---What a session or a question with no file has to say, under the timeline's last line.
---@param page house.Page
function M.footer(page, subject)
  local text = subject.message and ("%s %s: %s"):format(subject.kind, subject.id, subject.message) or subject.text
  hang(page, math.huge --[[@as integer]], caption(page, text, hint(subject)), false)
end

return M
