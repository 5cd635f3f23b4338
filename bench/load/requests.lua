-- Sends each line of a file ("<expected marks> <path> <body>") in turn, and counts a mark in the
-- answers. With UNIQUE in a line, it is replaced by a new number for every request.
local threads = {}
local lines, mark, prefix = {}, nil, nil
sent, expected, found, failed = 0, 0, 0, 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  mark, prefix = args[2], args[3]
  -- Its pauses would count as the server's. A run is too short for memory to matter.
  collectgarbage("stop")
  -- So would the growth of the table that every answer is interned in, so it is grown now.
  local filler = {}
  for index = 1, 1100000 do filler[index] = tostring(index) end
  for line in io.lines(args[1]) do
    local marks, path, body = line:match("^(%d+) (%S+) (.*)$")
    local fixed = not line:find("UNIQUE", 1, true) and wrk.format("POST", path, nil, body)
    table.insert(lines, { marks = tonumber(marks), path = path, body = body, fixed = fixed })
  end
end

function request()
  local line = lines[sent % #lines + 1]
  sent, expected = sent + 1, expected + line.marks
  if line.fixed then return line.fixed end
  local unique = prefix .. sent
  return wrk.format("POST", (line.path:gsub("UNIQUE", unique)), nil, (line.body:gsub("UNIQUE", unique)))
end

function response(status, _, body)
  if status ~= 200 then failed = failed + 1 end
  local _, at = body:find(mark, 1, true)
  while at do
    found = found + 1
    _, at = body:find(mark, at, true)
  end
end

function done(summary, latency)
  local thread, errors = threads[1], summary.errors
  io.write(string.format(
    '\n{"answers":%d,"seconds":%f,"p99Ms":%f,"sent":%d,"expected":%d,"found":%d,"failed":%d}\n',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1e3,
    thread:get("sent"), thread:get("expected"), thread:get("found"),
    thread:get("failed") + errors.connect + errors.read + errors.write + errors.timeout))
end
