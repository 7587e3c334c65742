#include "ingest/condor/attributes.h"

#define SLOT_MASK ((1U << ATTRIBUTE_SLOT_BITS) - 1)
#define SHORTEST_NAME 2

static const struct {
    const char *name;
    AttributeKind kind;
} attributes[] = {
#define X(id, name, kind) [ATTR_##id] = {name, kind},
    CONDOR_ATTRIBUTES(X)
#undef X
};

/* Hashes only the length and four bytes: a history has millions of names, most of them unwanted. */
static uint32_t slot_of(Text name)
{
    const uint8_t *at = (const uint8_t *)name.data;
    uint32_t bytes = (uint32_t)at[0] << 24 | (uint32_t)at[name.length / 2] << 16
                     | (uint32_t)at[name.length - 2] << 8 | at[name.length - 1];
    uint32_t caseless = bytes | 0x20202020;
    return (caseless + (uint32_t)name.length * 0x01010101) * 0x9e3779b1
           >> (32 - ATTRIBUTE_SLOT_BITS);
}

static void add(AttributeIndex *index, const char *name)
{
    index->names[index->count] = text_of(name);
    uint32_t slot = slot_of(text_of(name));
    while (index->slots[slot] != ATTR_NONE) {
        slot = (slot + 1) & SLOT_MASK;
    }
    index->slots[slot] = (uint8_t)index->count++;
}

void attribute_index_init(AttributeIndex *index, const ReadOptions *options)
{
    *index = (AttributeIndex){
        .count = ATTR_NONE + 1,
        .time_names = config_list(options->config, options->section, "condor_time_attributes"),
    };
    while (index->count < ATTR_FIRST_TIME_LIMIT) {
        add(index, attributes[index->count].name);
    }
    for (char **name = index->time_names; *name != NULL && index->count < ATTR_COUNT; name++) {
        const char *bare = *name + (**name == '+'); /* as a submit file spells it */
        if (strlen(bare) >= SHORTEST_NAME) {
            add(index, bare);
        }
    }
}

void attribute_index_clear(AttributeIndex *index)
{
    g_strfreev(index->time_names);
}

Attribute attribute_find(const AttributeIndex *index, Text name)
{
    if (name.length < SHORTEST_NAME) {
        return ATTR_NONE;
    }
    for (uint32_t slot = slot_of(name); index->slots[slot] != ATTR_NONE;
         slot = (slot + 1) & SLOT_MASK) {
        Text known = index->names[index->slots[slot]];
        if (text_equal(known, name)
            || (known.length == name.length && text_is_caseless(name, known.data))) {
            return index->slots[slot];
        }
    }
    return ATTR_NONE;
}

AttributeKind attribute_kind(Attribute attribute)
{
    return attribute > ATTR_NONE && attribute < ATTR_FIRST_TIME_LIMIT ? attributes[attribute].kind
                                                                      : KIND_EXPRESSION;
}
