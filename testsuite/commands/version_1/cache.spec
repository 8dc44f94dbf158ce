# Any number of caches hold one line. A writer invalidates all other copies.
vars
  invalid shared modified

rules
  # A read miss demotes the writer.
  invalid >= 1 ->
    invalid' = invalid - 1, shared' = shared + modified + 1, modified' = 0;
  # A write miss.
  invalid >= 1 ->
    invalid' = invalid + shared + modified - 1, shared' = 0, modified' = 1;
  # Evictions.
  shared >= 1 -> shared' = shared - 1, invalid' = invalid + 1;
  modified >= 1 -> modified' = modified - 1, invalid' = invalid + 1;

init
  invalid >= 1, shared = 0, modified = 0

target
  modified >= 2
  modified >= 1, shared >= 1
