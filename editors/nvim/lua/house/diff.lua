-- A question, a past change or a part of the review, side by side in a tab page of its own.

local actions = require("house.actions")
local amend = require("house.amend")
local gutter = require("house.gutter")
local keys = require("house.keys")
local marks = require("house.marks")
local notices = require("house.notices")
local rows = require("house.rows")
local server = require("house.server")
local state = require("house.state")

local M = {}

-- Keys that mean nothing in a read-only buffer, each with its subcommand and the action that must be offered for it.
local KEYS = {
  { "a", "approve", "approve" },
  { "a", "keep", "keep" },
  { "o", "once", "approveOnce" },
  { "s", "hunk", "approveHunk", visual = true },
  { "A", "folder", "approveFolder" },
  { "d", "deny", "deny" },
  { "r", "revert", "revert" },
  { "s", "keep file", "keepFile" },
  { "x", "revert file", "revertFile" },
  { "u", "undo", "undo" },
  { "b", "back", "goBack", label = "go back to before it" },
  { "c", "commit prompt", "commitPrompt", label = "commit it" },
}
local REVIEW_KEYS = {
  { "s", "keep hunk", visual = true },
  { "x", "undo hunk", visual = true },
  { "a", "keep file" },
  { "u", "undo file" },
  { "c", "comment" },
}
local RESET = "diffoff | setlocal winbar< list< wrap< nowinfixbuf"
local IN_PARTS = {}
local MOST_HEADER_ROWS = 12

---@class house.Diff
---@field change table `review` is set if it is a part of the review
---@field index integer which of its files
---@field windows integer[] the left side, the right side, and the window of keys and words below them
---@field from integer
---@field question table? as it was when the diff opened
---@field editing boolean whether the right side takes keys as any buffer does
---@field grows boolean whether files that change later are added to it
---@field ignored string[] what was taken out of 'diffopt'
local shown ---@type house.Diff?

local function escape(text)
  return (text:gsub("%%", "%%%%"))
end

---@return table? file the one that the current window's diff shows
---@return integer? window its right side
function M.here()
  if shown and vim.w.house_diff then
    return shown.change.files[shown.index], shown.windows[2]
  end
end

function M.close()
  local closing = shown
  shown = nil
  if not closing then
    return
  end
  keys.take_back()
  vim.opt.diffopt:append(closing.ignored)
  local inside = vim.list_contains(closing.windows, vim.api.nvim_get_current_win())
  for _, window in ipairs(vim.tbl_filter(vim.api.nvim_win_is_valid, closing.windows)) do
    vim.fn.win_execute(window, RESET)
    -- The last window of all can't be closed.
    if not pcall(vim.api.nvim_win_close, window, true) then
      vim.w[window].house_diff = nil
      vim.fn.win_execute(window, "enew")
    end
  end
  if inside and vim.api.nvim_win_is_valid(closing.from) then
    vim.api.nvim_set_current_win(closing.from)
  end
end

---@param diff house.Diff
---@return house.Key[]
local function keys_of(diff)
  local change = state.question(diff.change.id) or diff.change
  local file, found = actions.file_here(change) or diff.change.files[diff.index], {}
  local function offers(name)
    return vim.iter({ change, file, unpack(file.hunks) }):any(function(subject)
      return actions.find(subject, { name }) ~= nil
    end)
  end
  for _, key in ipairs(change.review and REVIEW_KEYS or KEYS) do
    if change.review or offers(key[3]) then
      local rhs = ("<Plug>(house-%s)"):format((key[2]:gsub(" ", "-")))
      table.insert(found, { lhs = key[1], label = key.label or key[2], rhs = rhs, visual = key.visual })
    end
  end
  if file.editable or (change.review and file.uri == file.fileUri and not file.binary) then
    table.insert(found, { lhs = "i", label = "edit", rhs = "<Cmd>House edit<CR><Cmd>startinsert<CR>" })
  end
  if file.binary and file.binary.picture then
    table.insert(found, { lhs = "p", label = "see the picture", rhs = "<Plug>(house-picture)" })
  end
  for lhs, step in vim.spairs(#change.files > 1 and { ["<Tab>"] = 1, ["<S-Tab>"] = -1 } or {}) do
    local function turn()
      M.turn(step)
    end
    table.insert(found, { lhs = lhs, label = step == 1 and "next file" or "", rhs = turn })
  end
  table.insert(found, { lhs = "q", label = "close", rhs = M.close })
  return found
end

---Give the current window the keys that apply, and list them.
local function offer_keys()
  if not (shown and vim.w.house_diff and vim.iter(shown.windows):all(vim.api.nvim_win_is_valid)) then
    return
  end
  local offered, typing = keys_of(shown), shown.editing and vim.api.nvim_get_current_win() == shown.windows[2]
  local legend = keys.legend(offered)
  if typing then
    legend = shown.change.review and "Editing the file  %#HouseKey#:w%* save  %#HouseKey#:q%* close"
      or "Your version  %#HouseKey#:House approve%* applies it  %#HouseKey#:e!%* drops it"
  end
  vim.wo[shown.windows[3]][0].winbar = " " .. legend .. "%<"
  keys.lend(typing and {} or offered)
end

---What the sides can't show: why the person is asked, the command, flags, and what is left out.
---@param diff house.Diff
local function show_header(diff, file)
  local whole_review = diff.change.review and not diff.change.prompt
  local parts = diff.question and marks.about(state.question(diff.change.id) or diff.question, file)
    or {
      { whole_review and state.review.text or diff.change.title, "HousePrompt" },
      { diff.change.message or "", "Normal" },
      { diff.change.cut or "", "HouseProblem" },
    }
  local window, lines, groups = diff.windows[3], {}, {}
  for _, part in ipairs(parts) do
    for _, line in ipairs(part[1] ~= "" and rows.words(part[1], vim.o.columns - 2) or {}) do
      table.insert(lines, " " .. line)
      table.insert(groups, part[2])
    end
  end
  local buffer = vim.api.nvim_win_get_buf(window)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  local namespace = vim.api.nvim_create_namespace("house.header")
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for row, group in ipairs(groups) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, row - 1, 0, { end_col = #lines[row], hl_group = group })
  end
  vim.api.nvim_win_set_height(window, math.min(#lines, MOST_HEADER_ROWS) + 1) -- and the keys
  local more = #lines > MOST_HEADER_ROWS and (" %d more lines: scroll this window"):format(#lines - MOST_HEADER_ROWS)
  vim.wo[window][0].statusline = more or " "
end

---@param diff house.Diff
local function show_title(diff)
  local file, total = diff.change.files[diff.index], #diff.change.files
  local count = total > 1 and (" (%d of %d)"):format(diff.index, total) or ""
  local words = (diff.change.review or file.binary) and file.detail
    or file.status .. (file.note ~= "" and ", " .. file.note or "")
  vim.wo[diff.windows[1]][0].winbar = escape((" %s%s: %s"):format(file.path, count, words)) .. "%<"
  vim.wo[diff.windows[2]][0].winbar = " after"
  show_header(diff, file)
end

---@param index integer which of the change's files
---@param line? integer where to start on the right side, from 0. By default, at its first hunk
local function show_file(index, line)
  local diff = assert(shown)
  local file = diff.change.files[index]
  local spelled = not diff.change.review and vim.iter(file.hunks):any(function(hunk)
    return hunk.note ~= ""
  end)
  diff.index = index
  keys.take_back()
  for side, uri in ipairs({ file.beforeUri or file.baseUri, file.afterUri or file.uri }) do
    local window = diff.windows[side]
    vim.fn.win_execute(window, RESET)
    vim.api.nvim_win_set_buf(window, state.add_buffer(uri))
    -- With 'wrap', the end of a long line isn't approved or kept off the screen.
    vim.fn.win_execute(window, "diffthis | setlocal winfixbuf wrap" .. (spelled and " list" or ""))
  end
  local right = vim.api.nvim_win_get_buf(diff.windows[2])
  diff.editing = vim.bo[right].modifiable and (vim.bo[right].modified or not diff.change.review)
  show_title(diff)
  offer_keys()
  if diff.change.review then
    gutter.fetch(right)
  end
  line = line or file.line or file.hunks[1] and file.hunks[1].newStart
  vim.fn.win_execute(diff.windows[2], line and ("normal! %dG"):format(line + 1) or "silent! normal! gg]c")
end

---Go to the next or the previous file.
---@param step 1|-1
function M.turn(step)
  local diff = assert(shown)
  show_file((diff.index + step - 1) % #diff.change.files + 1)
end

---Let the right side be typed in.
function M.edit()
  local diff = assert(shown)
  local file = diff.change.files[diff.index]
  if file.editable then
    amend.begin(diff.change.id, file)
  elseif not diff.change.review then
    return notices.reply("this change can't be edited.")
  end
  diff.editing = true
  vim.api.nvim_set_current_win(diff.windows[2])
  offer_keys()
end

---The line of a diff's right side, from 0, that stands for the cursor's place in the file.
local function line_here(change)
  if change.review then
    return vim.fn.line(".") - 1
  end
  local nearest = actions.hunks_here(change, vim.fn.line("."), vim.fn.line("."))[1]
  return nearest and nearest.hunk.newStart
end

---@param change { id: string?, title: string, message: string?, files: table[], actions: table[], review: boolean?, prompt: string? }
---@param path? string the file to start at
function M.open(change, path)
  M.close()
  if #change.files == 0 then
    return notices.reply("no change to show.")
  end
  notices.withdraw(function(notice)
    return notice.question ~= nil and notice.question == change.id
  end)
  local from, line = vim.api.nvim_get_current_win(), path and line_here(change) or nil
  vim.cmd("tabnew | setlocal bufhidden=wipe nobuflisted | rightbelow vsplit")
  local header = vim.api.nvim_create_buf(false, true)
  vim.bo[header].bufhidden = "wipe"
  local windows = { vim.fn.win_getid(1), vim.fn.win_getid(2) }
  windows[3] = vim.api.nvim_open_win(header, false, { split = "below", win = -1, height = 2, style = "minimal" })
  vim.fn.win_execute(windows[3], "setlocal winfixheight winfixbuf")
  vim.wo[windows[3]][0].winbar = " "
  for _, window in ipairs(windows) do
    -- A review's files would be copied at each use of the variable.
    local files = not change.review and change.files or nil
    vim.w[window].house_diff = {
      id = change.id,
      message = change.title,
      actions = change.actions,
      files = files,
      review = change.review,
      prompt = change.prompt,
    }
  end
  -- With these, a change to whitespace or to case would look like none.
  local ignored = vim.tbl_filter(function(word)
    return word:find("^iwhite") ~= nil or word == "iblank" or word == "icase"
  end, vim.split(vim.o.diffopt, ","))
  vim.opt.diffopt:remove(ignored)
  local question = state.question(change.id)
  shown = {
    change = change,
    index = 1,
    windows = windows,
    from = from,
    question = question,
    editing = false,
    grows = #change.files > 1,
    ignored = ignored,
  }
  local start = vim.iter(ipairs(change.files)):find(function(_, file)
    return file.path == path
  end)
  show_file(start or 1, line)
end

---@param part { title: string, files: table[], actions: table[] }
function M.open_review(part)
  local here = vim.iter(part.files):find(function(file)
    return state.buffer(file.uri) == vim.api.nvim_get_current_buf()
  end)
  M.open(vim.tbl_extend("force", part, { review = true }), here and here.path)
end

---Drop the files that have been kept or undone, and add at the end those that have changed since the diff was opened.
---@param diff house.Diff
local function follow_review(diff)
  local waiting, in_order, root = {}, {}, diff.change.actions[1].arguments[1].root
  for _, prompt in ipairs(state.review.prompts) do
    local belongs = prompt.id == diff.change.prompt or (not diff.change.prompt and prompt.root == root)
    for _, file in ipairs(belongs and prompt.files or {}) do
      -- Under two prompts, the list has only each one's part of a file.
      waiting[file.fileUri] = waiting[file.fileUri] and IN_PARTS or file
      table.insert(in_order, file)
    end
  end
  local current, files, index = diff.change.files[diff.index], {}, 1
  for at, file in ipairs(diff.change.files) do
    index = at == diff.index and #files + 1 or index
    local listed = waiting[file.fileUri]
    table.insert(files, listed and (listed.baseUri == file.baseUri and listed or file))
    waiting[file.fileUri] = nil
  end
  for _, file in ipairs(diff.grows and in_order or {}) do
    if waiting[file.fileUri] == IN_PARTS then
      local whole = server.request("house/hunks", { uris = { file.uri } })
      file = vim.tbl_extend("force", file, whole and whole.files[1] or {})
    end
    table.insert(files, waiting[file.fileUri] and file)
    waiting[file.fileUri] = nil
  end
  diff.change.files = files
  if #files == 0 then
    M.close()
  elseif files[index] and files[index].uri == current.uri then
    diff.index = index
    show_title(diff)
    offer_keys()
  else
    show_file(files[index] and index or 1)
  end
end

---When one file of a command's change is answered, the rest of it is a new question.
---@param diff house.Diff
local function follow_question(diff)
  local was = assert(diff.question)
  if state.question(was.id) then
    show_title(diff)
    return offer_keys()
  end
  local inside = vim.w.house_diff ~= nil
  M.close()
  local rest = inside
    and was.kind == "observed"
    and vim.iter(state.view.questions):find(function(question)
      return question.session == was.session and question.command == was.command and question.kind == was.kind
    end)
  if rest then
    M.open(vim.deepcopy(rest))
  end
end

function M.setup(on)
  local function whole()
    return shown ~= nil and vim.iter(shown.windows):all(vim.api.nvim_win_is_valid)
  end
  on(
    "User",
    vim.schedule_wrap(function()
      if shown and whole() and shown.change.review then
        follow_review(shown)
      elseif shown and whole() and shown.question then
        follow_question(shown)
      end
    end),
    "HouseUpdate"
  )
  on("WinLeave", function()
    if vim.w.house_diff then
      keys.take_back()
    end
  end)
  on("WinEnter", offer_keys)
  -- Once the person has typed in the right side, `u` and the rest must mean what they always do.
  on({ "TextChanged", "InsertEnter", "BufWritePost" }, function(event)
    if shown and vim.api.nvim_get_current_win() == shown.windows[2] then
      local draft = not shown.change.review
      shown.editing = vim.bo.modifiable and (draft or vim.bo.modified or event.event == "InsertEnter")
      offer_keys()
    end
  end)
  on("WinClosed", function(event)
    local closing, window = shown, tonumber(event.match) --[[@as integer]]
    if closing and vim.list_contains(closing.windows, window) then
      vim.fn.win_execute(window, RESET) -- or the file's next window would inherit them
      vim.schedule(function()
        if shown == closing then
          M.close()
        end
      end)
    end
  end)
end

return M
