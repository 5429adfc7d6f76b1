# cmake -DPAGE=... -DSOURCE=... -P extract.cmake
# Joins the cpp blocks of a Markdown page into one source file, whose diagnostics point into the page.

cmake_minimum_required(VERSION 3.25)

file(READ "${PAGE}" rest)
string(REPLACE "\r" "" rest "\n${rest}")
set(code "")
set(line 1)

# Moves all of `rest` before `mark` into `taken`, and drops the mark. Sets `found`.
function(take_until mark)
  string(FIND "${rest}" "${mark}" at)
  if(at EQUAL -1)
    set(found FALSE PARENT_SCOPE)
    return()
  endif()
  string(SUBSTRING "${rest}" 0 ${at} taken)
  string(LENGTH "${taken}${mark}" length)
  string(SUBSTRING "${rest}" ${length} -1 rest)
  string(REGEX REPLACE "[^\n]" "" breaks "${taken}${mark}")
  string(LENGTH "${breaks}" count)
  math(EXPR line "${line} + ${count}")
  set(found TRUE)
  return(PROPAGATE found taken rest line)
endfunction()

take_until("\n```cpp\n")
while(found)
  math(EXPR first "${line} - 1")
  take_until("\n```")
  if(NOT found)
    message(FATAL_ERROR "${PAGE}:${first}: this block is never closed")
  endif()
  string(APPEND code "#line ${first} \"${PAGE}\"\n${taken}\n")
  take_until("\n```cpp\n")
endwhile()
file(WRITE "${SOURCE}" "${code}")
