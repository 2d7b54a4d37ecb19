#include "ext/tables/common.h"

GETTER(get_cpu, const struct irq_slice *row, row->cpu)
GETTER(get_category, const struct irq_slice *row, contents->trace->kinds.categories[row->kind])
GETTER(get_name, const struct irq_slice *row, id_key(row->name))
GETTER(get_unfinished, const struct irq_slice *row, row->unfinished)

static bool compute_args(const struct cell *cell)
{
    interrupt_append_args(cell->contents->trace, cell->row, cell->text);
    return cell_give_text(cell);
}

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    {"cpu", "The CPU that handled it.", COLUMN_INTEGER, get_cpu},
    {"category", "The kind of interrupt, as irq or softirq.", COLUMN_STRING, get_category},
    {"name", "The handler or action.", COLUMN_STRING, get_name, SPREAD_MEDIUM},
    UNFINISHED_COLUMN(get_unfinished),
    {"args", "Its number and result, as a JSON object.", COLUMN_COMPUTED_TEXT, .compute = compute_args},
};

static void select_irq_slices(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->interrupts.rows, true);
}

const struct table irq_slices_table = {
    .name = "irq_slices",
    .description = "Interrupts on each CPU, from entry to exit.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1,
    .select_rows = select_irq_slices,
};
