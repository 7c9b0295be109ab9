/* The hash, the heap, the table and the slabs. */
#include <stdlib.h>

#include "daemon/base/slab.h"
#include "daemon/core/state/timer.h"
#include "tests/support/harness.h"

/* From OpenSSL's SipHash with 1 and 3 rounds. Key and message are the bytes 0, 1, 2 and so on. */
static const struct {
    size_t length;
    uint64_t hash;
} vectors[] = {
    {0, UINT64_C(0xabac0158050fc4dc)},  {1, UINT64_C(0xc9f49bf37d57ca93)},
    {7, UINT64_C(0xd3927d989bb11140)},  {8, UINT64_C(0x369095118d299a8e)},
    {9, UINT64_C(0x25a48eb36c063de4)},  {16, UINT64_C(0xcc4fdd1a7d908b66)},
    {63, UINT64_C(0x9d199062b7bbb3a8)},
};

static const struct hash_seed seed = {{UINT64_C(0x0706050403020100), UINT64_C(0x0f0e0d0c0b0a0908)}};

TEST(the_hash_is_siphash_1_3)
{
    char message[64];
    for (size_t i = 0; i < sizeof message; i++)
        message[i] = (char)i;
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        ck_assert_uint_eq(hash_bytes(&seed, (struct text){message, vectors[i].length}),
                          vectors[i].hash);
}

TEST(a_heap_gives_the_least_key_and_then_the_least_rank)
{
    static struct heap_node nodes[300];
    int64_t keys[COUNT_OF(nodes)];
    struct heap heap = {0};
    uint64_t random = test_seed(1);
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        nodes[i].rank = i;
        keys[i] = NEVER;
        ck_assert(heap_reserve(&heap));
    }
    for (int step = 0; step < 20000; step++) {
        const bool takes_first = heap.count > 0 && test_random(&random, 4) == 0;
        const uint64_t i = takes_first ? heap_first(&heap)->rank : test_random(&random, 300);
        int64_t key = (int64_t)test_random(&random, 200) - 100;
        if (keys[i] == NEVER) {
            heap_push(&heap, &nodes[i], key);
        } else if (key % 2 == 0) {
            heap_move(&heap, &nodes[i], key);
        } else {
            heap_remove(&heap, &nodes[i]);
            key = NEVER;
        }
        keys[i] = key;
        size_t least = 0;
        for (size_t other = 1; other < COUNT_OF(nodes); other++)
            least = keys[other] < keys[least] ? other : least;
        if (heap_first_key(&heap) != keys[least] ||
            (heap.count && heap_first(&heap) != &nodes[least]))
            ck_abort_msg("wrong first node at step %d", step);
    }
    while (heap.count > 0)
        heap_remove(&heap, heap_last(&heap));
    while (heap.reserved > 0)
        heap_unreserve(&heap);
    ck_assert_uint_le(heap.capacity, 32);
    heap_free(&heap);
}

TEST(a_heap_that_is_used_as_a_queue_keeps_its_order_and_stays_small)
{
    static struct heap_node nodes[1024];
    struct heap heap = {0};
    uint64_t random = test_seed(1);
    int64_t pushed = 0;
    int64_t taken = 0;
    uint32_t widest_gap = 0;
    for (int step = 0; step < 200000; step++) {
        /* It fills, hovers and drains in turn. */
        const uint64_t pushes_in_four = 3 - (uint64_t)step / 2500 % 4;
        if (test_random(&random, 4) < pushes_in_four && heap.count < COUNT_OF(nodes)) {
            if (!heap_reserve(&heap))
                ck_abort_msg("out of memory");
            heap_push(&heap, &nodes[pushed % (int64_t)COUNT_OF(nodes)], pushed);
            pushed++;
        } else if (heap.count > 0) {
            if (heap_first_key(&heap) != taken++ || heap.capacity > 4 * COUNT_OF(nodes))
                ck_abort_msg("out of order, or too large, at step %d", step);
            heap_remove(&heap, heap_first(&heap));
            heap_unreserve(&heap);
        }
        widest_gap = heap.gap > widest_gap ? heap.gap : widest_gap;
    }
    ck_assert_uint_gt(widest_gap, 0);
    heap_free(&heap);
}

enum {
    STAYING = 200,
    ITEMS = 6000
};

static struct item {
    struct table_link link;
    bool is_in;
    uint32_t key;
    int visits;
} items[ITEMS];

/* With `collide`, keys share a few hashes, at both ends of the range. */
static struct table_key key_of(const struct table *table, const uint32_t *number, bool collide)
{
    struct table_key key = table_key(table, (struct text){(const char *)number, sizeof *number});
    if (collide)
        key.hash = key.hash % 128 - 64;
    return key;
}

static void put(struct table *table, uint32_t number, bool is_in, bool collide)
{
    struct item *item = &items[number];
    const struct table_key key = key_of(table, &number, collide);
    if (table_lookup(table, key) != (item->is_in ? item : NULL))
        ck_abort_msg("wrong lookup of %u", number);
    if (is_in && !item->is_in) {
        table_label(table, item, key);
        table_insert(table, &item->link);
    } else if (!is_in && item->is_in) {
        table_remove(table, &item->link);
    }
    item->is_in = is_in;
}

static void visit(void *item)
{
    ((struct item *)item)->visits++;
}

TEST_EACH(a_cursor_meets_what_stays_exactly_once_across_resizes, 2)
{
    struct table table;
    struct table_cursor cursor = {0};
    table_init(&table, offsetof(struct item, key), &seed);
    for (uint32_t number = 0; number < STAYING; number++)
        put(&table, number, true, _i);

    uint32_t changes = 0;
    int steps_growing = 0;
    int steps_shrinking = 0;
    for (struct item *item; (item = table_next(&table, &cursor));) {
        visit(item);
        for (int i = 0; i < 23; i++, changes++)
            put(&table, STAYING + changes % (ITEMS - STAYING), changes / (ITEMS - STAYING) % 2 == 0,
                _i);
        steps_growing += table.old.chains && table.old.bits < table.current.bits;
        steps_shrinking += table.old.chains && table.old.bits > table.current.bits;
    }
    ck_assert(steps_growing > 0 && steps_shrinking > 0);
    for (uint32_t number = 0; number < ITEMS; number++)
        if (items[number].visits > 1 || (number < STAYING && items[number].visits == 0))
            ck_abort_msg("%u was met %d times", number, items[number].visits);
    table_free(&table, NULL);
}

TEST(freeing_a_table_in_mid_resize_frees_each_object_once)
{
    struct table table;
    table_init(&table, offsetof(struct item, key), &seed);
    for (uint32_t number = 0; number < 1050; number++)
        put(&table, number, true, false);
    ck_assert_ptr_nonnull(table.old.chains);
    table_free(&table, visit);
    for (uint32_t number = 0; number < 1050; number++)
        ck_assert_int_eq(items[number].visits, 1);
}

TEST(slab_blocks_never_overlap)
{
    static struct {
        unsigned char *bytes;
        size_t size;
    } blocks[40000];
    struct slab_pool slabs;
    slab_pool_init(&slabs);
    uint64_t random = test_seed(1);
    /* Few sizes, so that each fills several pages; the last comes from malloc. */
    const size_t sizes[] = {SLAB_LARGEST - SLAB_GRAIN - 1, SLAB_LARGEST, SLAB_LARGEST + 1};
    size_t spoiled = 0;
    for (size_t step = 0; step < 6 * COUNT_OF(blocks); step++) {
        const bool is_last_round = step >= 5 * COUNT_OF(blocks);
        const uint64_t i =
            is_last_round ? step % COUNT_OF(blocks) : test_random(&random, COUNT_OF(blocks));
        if (blocks[i].bytes) {
            for (size_t at = 0; at < blocks[i].size; at++)
                spoiled += blocks[i].bytes[at] != (unsigned char)i;
            slab_free(blocks[i].bytes, blocks[i].size);
            blocks[i].bytes = NULL;
        }
        if (!is_last_round && test_random(&random, 8) > 0) {
            blocks[i].size = sizes[test_random(&random, COUNT_OF(sizes))];
            blocks[i].bytes = slab_allocate(&slabs, blocks[i].size);
            memset(blocks[i].bytes, (unsigned char)i, blocks[i].size);
        }
    }
    ck_assert_uint_eq(spoiled, 0);
    for (size_t i = 0; i < COUNT_OF(slabs.classes); i++)
        ck_assert_msg(slabs.classes[i].spare <= slabs.classes[i].page_blocks,
                      "more than one page of a size was kept");
    ck_assert_uint_eq(slabs.idle, 0);
    slab_pool_free(&slabs);
}

TEST(a_promised_block_is_kept_from_other_allocations)
{
    static void *blocks[2][9000];
    struct slab_pool slabs;
    slab_pool_init(&slabs);
    for (size_t i = 0; i < COUNT_OF(blocks[0]); i++)
        ck_assert(slab_promise(&slabs, SLAB_LARGEST) && slab_promise(&slabs, SLAB_LARGEST));
    for (size_t i = 0; i < COUNT_OF(blocks[0]); i++)
        blocks[0][i] = slab_allocate(&slabs, SLAB_LARGEST);
    for (size_t i = 0; i < COUNT_OF(blocks[0]); i++) {
        slab_free(blocks[0][i], SLAB_LARGEST);
        slab_release(&slabs, SLAB_LARGEST);
    }
    for (size_t i = 0; i < COUNT_OF(blocks[0]); i++)
        blocks[1][i] = memset(slab_claim(&slabs, SLAB_LARGEST), 1, SLAB_LARGEST);
    for (size_t i = 0; i < COUNT_OF(blocks[0]); i++)
        slab_free(blocks[1][i], SLAB_LARGEST);
    const struct slab_class *class = &slabs.classes[COUNT_OF(slabs.classes) - 1];
    ck_assert(class->promised == 0 && class->spare <= class->page_blocks && slabs.idle == 0);
    slab_pool_free(&slabs);
}
