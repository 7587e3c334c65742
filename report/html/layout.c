#include "report/html/layout.h"

#include <glib.h>

#define PARTS(...) ((const PagePart[]){__VA_ARGS__, {NULL, PART_LIST, NULL}})
#define LIST(name)            \
    {                         \
        name, PART_LIST, NULL \
    }
#define ROW(name)            \
    {                        \
        name, PART_ROW, NULL \
    }
#define LIST_WITH(name, ...)                \
    {                                       \
        name, PART_LIST, PARTS(__VA_ARGS__) \
    }
#define ROW_WITH(name, ...)                \
    {                                      \
        name, PART_ROW, PARTS(__VA_ARGS__) \
    }

/* Parts that several pages share. Each follows those that its plot reads. */
#define TOTALS ROW("page/totals"), ROW("page/verdict"), ROW("page/comparison"), LIST("page/gaps")
#define TOPICS               \
    LIST_WITH("page/topics", \
              LIST_WITH("page/findings", LIST("plots/finding_bars"), LIST("page/examples")))
#define HOURS(causes) LIST_WITH("page_hours/resources", LIST_WITH("page_hours/classes", causes))
#define HOURS_BY_CAUSE HOURS(LIST("page_hours/causes"))
#define HOURS_BY_USER HOURS(LIST_WITH("page_hours/causes", LIST("page_hours/holders")))
#define TREND LIST("page/days"), ROW("page/core_trend")
#define POOL \
    LIST_WITH("page_capacity/resources", LIST("page_capacity/steps")), LIST("page_capacity/sizes")
#define OWN_WORK                                                        \
    TOTALS, TOPICS, LIST("page/mended"), LIST("page/workloads"), TREND, \
        ROW("page/unlisted_workloads"), LIST("page/unchecked")

static const PageLayout layouts[] = {
    {PAGE_USER, NULL, "html/user.html", PARTS(OWN_WORK, HOURS_BY_CAUSE, LIST("page/pipelines"))},
    {PAGE_GROUP, NULL, "html/group.html",
     PARTS(OWN_WORK, HOURS_BY_USER, LIST("page/members"),
           ROW_WITH("page/year", LIST("page/months")))},
    {PAGE_CLUSTER, "findings", "html/cluster_findings.html",
     PARTS(ROW("page/verdict"), ROW("page/comparison"), LIST("page_cluster/findings"),
           LIST("page_cluster/repeaters"), LIST("page_cluster/ended"),
           LIST_WITH("page_cluster/rules", LIST("page_cluster/leaders")))},
    {PAGE_CLUSTER, "people", "html/cluster_people.html",
     PARTS(ROW("page/totals"), LIST("page_cluster/users"), LIST("page_cluster/groups"))},
    {PAGE_CLUSTER, "capacity", "html/cluster_capacity.html",
     PARTS(LIST("page/gaps"),
           LIST_WITH("page_capacity/clusters", POOL, LIST_WITH("page_capacity/queues", POOL)))},
    {PAGE_CLUSTER, "storage", "html/cluster_storage.html",
     PARTS(LIST_WITH("page_storage/trees", LIST("page_storage/scans"), LIST("page_storage/blocks"),
                     LIST("page_storage/folders")),
           LIST("page_storage/owners"), LIST("page_storage/crowded"), LIST("page_servers/coverage"),
           LIST_WITH("page_servers/loads", LIST("page_servers/bins"), LIST("page_servers/layers"),
                     LIST_WITH("page_servers/peaks", LIST("page_servers/runners"))),
           LIST("page_servers/leaders"), LIST("page_servers/suspects"))},
    {PAGE_CLUSTER, "data", "html/cluster_data.html",
     PARTS(LIST("page/gaps"), LIST("page_cluster/stale"), LIST("page_cluster/clusters"),
           ROW("page_cluster/checks"),
           LIST_WITH("page_cluster/blind_spots", LIST("page_cluster/blind_rules")))},
    {PAGE_CLUSTER, NULL, "html/cluster.html",
     PARTS(TOTALS, HOURS_BY_USER, LIST("page_cluster/stale"),
           LIST_WITH("page_cluster/contacts", LIST("page_cluster/other_warnings")),
           LIST("page_cluster/incidents"), LIST("page_cluster/unwarned"),
           ROW("page_cluster/checks"), TREND, ROW("page_cluster/memory_trend"),
           ROW("page_cluster/job_trend"), {"page_cluster/points", PART_SCATTER, NULL})},
};

const char *page_kind_name(PageKind kind)
{
    static const char *const names[] = {
        [PAGE_CLUSTER] = "cluster",
        [PAGE_USER] = "user",
        [PAGE_GROUP] = "group",
    };
    return names[kind];
}

const PageLayout *page_layout_next(PageKind kind, const PageLayout *previous)
{
    for (const PageLayout *layout = previous != NULL ? previous + 1 : layouts;
         layout < layouts + G_N_ELEMENTS(layouts); layout++) {
        if (layout->kind == kind) {
            return layout;
        }
    }
    return NULL;
}
