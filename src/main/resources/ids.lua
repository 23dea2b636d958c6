-- Runs steps on ids. Redis runs a script alone, so no other replica comes between a step's read and its write.
--
-- ARGV: the window and the lease in milliseconds, then "ACTION CONTENT TOKEN AWAITED" for each step.
-- KEYS: two for each step, the id's own and its key in format version 1.
--
-- An id's value is one of these. "-" stands for a field that has nothing to say.
--   CONTENT                            confirmed
--   claimed CONTENT TOKEN UNTIL DOUBT  an attempt is under way; DOUBT is what the id was before it
--   lost CONTENT TOKEN                 in doubt, and taken by this content
--   nacked - TOKEN, doubted - -        in doubt, and free for any content
local window, lease = tonumber(ARGV[1]), tonumber(ARGV[2])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
-- Turning a number into text is slow, so it is done once for all steps.
local window_text, claim_life_text, lease_end_text = ARGV[1], tostring(window + lease), tostring(now + lease)

local function is_confirmed(value)
  return value and #value == 32 and not value:find('%X')
end

-- The state, the content, the token, whether the lease still runs, and the doubt that a claim would inherit.
local function read(key, version_1_key)
  local values = redis.call('MGET', key, version_1_key)
  for _, value in ipairs(values) do
    if is_confirmed(value) then return 'confirmed', value end
  end
  if not values[1] then return nil end
  local state, content, token, ends, doubt = values[1]:match('^(%a+) (%S+) (%S+) ?(%d*) ?(%S*)$')
  if state == 'claimed' then return state, content, token, (tonumber(ends) or 0) > now, doubt end
  return state, content, token, false, state == 'lost' and 'lost' or 'doubted'
end

local function write(key, value)
  redis.call('SET', key, value, 'PX', window_text)
end

-- A claim outlasts its lease, since one that has lapsed is a doubt: its replica may have published.
local function write_claim(key, content, token, doubt)
  redis.call('SET', key, 'claimed ' .. content .. ' ' .. token .. ' ' .. lease_end_text .. ' ' .. doubt, 'PX', claim_life_text)
end

-- Also renews. AWAITED is the token of the attempt that this one has been waiting for.
local function claim(key, version_1_key, content, token, awaited)
  local state, held, owner, running, doubt = read(key, version_1_key)
  if state == 'confirmed' then return held == content and 'confirmed' or 'conflict' end
  if state == 'claimed' and owner ~= token then
    if running then return held == content and 'held ' .. owner or 'conflict' end
    doubt = 'doubted'
  end
  if state == 'lost' and held ~= content then return 'conflict' end
  if (state == 'lost' or state == 'nacked') and owner == awaited and awaited ~= '-' then return state end
  write_claim(key, content, token, doubt or '-')
  return (doubt or '-') == '-' and 'free' or 'doubted'
end

local function start_doubt(key, version_1_key, kind, content, token)
  local state, held, owner, running = read(key, version_1_key)
  if running and owner ~= token then
    write_claim(key, held, owner, 'doubted')
  elseif state ~= 'confirmed' then
    write(key, kind .. ' ' .. (kind == 'lost' and content or '-') .. ' ' .. token)
  end
end

-- For an attempt that stored nothing. One that the broker refused also frees the id for a changed message.
local function release(key, version_1_key, refused, token)
  local state, held, owner, _, doubt = read(key, version_1_key)
  if state ~= 'claimed' or owner ~= token then return end
  if doubt == '-' then
    redis.call('DEL', key)
  else
    write(key, doubt == 'lost' and not refused and 'lost ' .. held .. ' -' or 'doubted - -')
  end
end

local answers = {}
for step = 1, #ARGV - 2 do
  local key, version_1_key = KEYS[2 * step - 1], KEYS[2 * step]
  local action, content, token, awaited = ARGV[step + 2]:match('^([^ ]+) ([^ ]+) ([^ ]+) (.*)')
  local answer = ''
  if action == 'claim' then
    answer = claim(key, version_1_key, content, token, awaited)
  elseif action == 'confirmed' then
    write(key, content)
  elseif action == 'lost' or action == 'nacked' or action == 'doubted' then
    start_doubt(key, version_1_key, action, content, token)
  elseif action == 'unsent' or action == 'refused' then
    release(key, version_1_key, action == 'refused', token)
  elseif action == 'look' then
    local state, held = read(key, version_1_key)
    answer = state == 'confirmed' and 'confirmed ' .. held or state and 'doubted' or 'free'
  else
    -- A probe. A replica, or a Redis that is full, answers PING and refuses every write. This write stores nothing.
    read(key, version_1_key)
    redis.call('SET', key, '', 'XX')
  end
  answers[step] = answer
end
return answers
