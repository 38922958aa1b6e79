-- Edits the game in the folder that is its argument, through Neovim's own client. `.ci/checks/neovim` runs it.

local function wait_for(what, test)
  assert(vim.wait(30000, test, 20), "no " .. what)
end

local function ask_at(pattern, method, extra)
  assert(vim.fn.search(pattern, "cwe") > 0, "no " .. pattern)
  local params = vim.tbl_extend("error", vim.lsp.util.make_position_params(0, "utf-16"), extra or {})
  local _, response = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 30000)))
  return assert(response.result, vim.inspect(response))
end

vim.cmd.edit(arg[1] .. "/game.json")
wait_for("server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)

-- This line has accents, Japanese, an emoji and escapes before the slip.
vim.cmd("silent %s/{haul}/{hual}/")
wait_for("diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
local fault = vim.diagnostic.get(0)[1]
assert(vim.api.nvim_buf_get_text(0, fault.lnum, fault.col, fault.end_lnum, fault.end_col, {})[1] == "hual")
vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
vim.lsp.buf.code_action({ apply = true })
wait_for("fix", function() return vim.fn.search("{haul}", "nw") > 0 and #vim.diagnostic.get(0) == 0 end)

assert(vim.iter(ask_at("it\\.w", "completion")):any(function(item) return item.label == "weight" end))
assert(ask_at("{hau", "hover").contents.value:find("What you have caught"))
assert(vim.endswith(ask_at('"to": "ne', "definition")[1].uri, "/places.json"))

vim.lsp.util.apply_workspace_edit(ask_at("{hau", "rename", { newName = "total" }), "utf-16")
vim.cmd("silent wall")
assert(table.concat(vim.fn.readfile(arg[1] .. "/eel.rhai")):find('"total"'))
