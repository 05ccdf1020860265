-- The places where something waits for the person.

local state = require("house.state")

local M = {}

---@alias house.Place { key: string, uri: string, line: integer?, name: string, text: string }

---A broken house.toml, each file of each question, then each session that waits with no question.
---@param every_hunk? boolean
---@return house.Place[]
function M.places(every_hunk)
  local found, asking, problem = {}, {}, state.status.problem
  local function add(id, uri, range, name, text)
    table.insert(found, { key = id .. uri, uri = uri, line = range and range.start.line + 1, name = name, text = text })
  end
  if problem then
    add(problem.message, problem.uri, problem.range, "house.toml", problem.message)
  end
  for _, question in ipairs(state.view.questions) do
    local text = vim.trim(("%s %s: %s %s"):format(question.kind, question.id, question.message, question.cut))
    asking[question.session] = true
    if #question.files == 0 then
      add(question.id, question.uri, nil, "session " .. question.session, text)
    end
    for _, file in ipairs(question.files) do
      local about = #question.files > 1 and ("%s · %s"):format(file.detail, text) or text
      for index = 1, every_hunk and math.max(1, #file.hunks) or 1 do
        add(question.id, file.uri, (file.hunks[index] or question).range, file.path, about)
      end
    end
  end
  for _, session in ipairs(state.status.sessions) do
    if session.attention and not asking[session.id] then
      add(session.id, session.uri, nil, "session " .. session.id, ("%s: %s"):format(session.text, session.label))
    end
  end
  return found
end

return M
