#include "core/base/map.h"

#include <stdlib.h>
#include <string.h>

struct tb_map_slot {
    uint64_t key;
    int64_t value; // -1 where the slot is free.
};

// The finaliser of SplitMix64.
uint64_t tb_scramble(uint64_t bits) {
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static struct tb_map_slot *slot_of(const tb_map *map, uint64_t key) {
    uint64_t at = tb_scramble(key) & (uint64_t)(map->room - 1);
    while (map->slots[at].value >= 0 && map->slots[at].key != key)
        at = (at + 1) & (uint64_t)(map->room - 1);
    return &map->slots[at];
}

int64_t tb_map_get(const tb_map *map, uint64_t key) {
    return map->room ? slot_of(map, key)->value : -1;
}

static void enlarge(tb_map *map) {
    tb_map larger = {NULL, map->count, map->room ? 2 * map->room : 8, map->in_arena};
    larger.slots = map->in_arena ? tb_alloc(larger.room, sizeof *larger.slots)
                                 : tb_resize(NULL, (size_t)larger.room, sizeof *larger.slots);
    memset(larger.slots, 0xff, (size_t)larger.room * sizeof *larger.slots);
    for (int64_t i = 0; i < map->room; i++)
        if (map->slots[i].value >= 0)
            *slot_of(&larger, map->slots[i].key) = map->slots[i];
    tb_map_release(map);
    *map = larger;
}

int64_t tb_map_intern(tb_map *map, uint64_t key, int64_t value) {
    if (2 * map->count >= map->room)
        enlarge(map);
    struct tb_map_slot *slot = slot_of(map, key);
    if (slot->value < 0) {
        *slot = (struct tb_map_slot){key, value};
        map->count++;
    }
    return slot->value;
}

bool tb_map_add(tb_map *map, uint64_t key) {
    const int64_t count = map->count;
    tb_map_intern(map, key, count);
    return map->count > count;
}

void tb_map_release(tb_map *map) {
    if (!map->in_arena)
        free(map->slots);
    *map = (tb_map){0};
}

uint64_t tb_hash_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        hash = tb_scramble(hash + (unsigned char)*text);
    return hash;
}

int64_t tb_map_get_text(const tb_map *map, const char *text) {
    return tb_map_get(map, tb_hash_text(text));
}

int64_t tb_map_intern_text(tb_map *map, const char *text, int64_t value) {
    return tb_map_intern(map, tb_hash_text(text), value);
}
