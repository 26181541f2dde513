// A hash table from 64-bit keys to numbers that are not negative, and arrays that grow.
#pragma once

#include "core/base/memory.h"

// A zeroed map is empty.
typedef struct {
    struct tb_map_slot *slots;
    int64_t count, room;
    bool in_arena; // Then it takes its memory from the current arena, and needs no release.
} tb_map;

// The key's value, or -1.
int64_t tb_map_get(const tb_map *map, uint64_t key);

// The key's value, which becomes `value` if it had none.
int64_t tb_map_intern(tb_map *map, uint64_t key, int64_t value);

// For a set of keys: adds the key, and returns whether it was new.
bool tb_map_add(tb_map *map, uint64_t key);

// The first two with texts as keys, through their hashes.
int64_t tb_map_get_text(const tb_map *map, const char *text);
int64_t tb_map_intern_text(tb_map *map, const char *text, int64_t value);

void tb_map_release(tb_map *map);

// Spreads the bits of a number over all 64, one to one.
uint64_t tb_scramble(uint64_t bits);

// The same on every machine and in every release, since results and file names hold it.
uint64_t tb_hash_text(const char *text);
