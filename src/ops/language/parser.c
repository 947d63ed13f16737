/* Recursive descent, over this grammar:
 *
 *     source     = { name "=" expression ";" }
 *     expression = binary [ "?" expression ":" expression ]
 *     binary     = unary { operator unary }
 *     unary      = ( "-" | "+" | "!" ) unary | number | "(" expression ")"
 *                | name [ "[" offset { "," offset } "]" | "(" expression { "," expression } ")" ]
 */
#include "ops/language/parser.h"

#include "base/os.h"
#include "ops/language/operations.h"

#include <float.h>

/* Keeps the recursion within the stack of a small thread. */
enum { MAX_DEPTH = 64 };

typedef struct parser {
    lexer words;
    name_table *names;
    spec *s;
    int axis_count;
    int radius;
    int depth;
} parser;

static node_id parse_expression(parser *p);
static node_id parse_unary(parser *p);

static node_id parse_nested(parser *p, node_id (*parse)(parser *))
{
    if (p->depth == MAX_DEPTH) {
        lexer_fail(&p->words, p->words.next.text, "expressions nest at most %d deep", MAX_DEPTH);
        return 0;
    }
    p->depth++;
    const node_id value = parse(p);
    p->depth--;
    return value;
}

static node_id parse_number(parser *p)
{
    const token number = lexer_take(&p->words);
    const char *end;
    const double value = os_parse_number(number.text, &end);
    if (end != number.text + number.length || value > DBL_MAX)
        lexer_fail(&p->words, number.text, "the number %.*s is out of range", TOKEN_TEXT(number));
    return spec_constant(p->s, value);
}

static int parse_offset(parser *p)
{
    const char *where = p->words.next.text;
    const bool negative = lexer_accept(&p->words, "-");
    if (!negative)
        lexer_accept(&p->words, "+");
    const token digits = p->words.next;
    if (digits.kind != TOKEN_NUMBER || strspn(digits.text, "0123456789") < (size_t)digits.length) {
        lexer_fail(&p->words, digits.text, "an offset is a whole number, such as -1");
        return 0;
    }
    int distance = 0;
    for (int k = 0; k < digits.length && distance <= p->radius; k++)
        distance = 10 * distance + (digits.text[k] - '0');
    if (distance > p->radius) {
        lexer_fail(&p->words, where, "the offset %s%.*s is beyond the radius, %d",
                   negative ? "-" : "", TOKEN_TEXT(digits), p->radius);
        return 0;
    }
    lexer_take(&p->words);
    return negative ? -distance : distance;
}

static offsets parse_offsets(parser *p, token name)
{
    offsets offset = CENTRE;
    int count = 0;
    do {
        const int distance = parse_offset(p);
        if (count < p->axis_count)
            offset.on[count] = distance;
        count++;
    } while (lexer_accept(&p->words, ","));
    if (token_is(p->words.next, "]") && count != p->axis_count)
        lexer_fail(&p->words, name.text,
                   "'%.*s' takes one offset for each filtered axis: %d, not %d", TOKEN_TEXT(name),
                   p->axis_count, count);
    lexer_expect(&p->words, "]");
    return offset;
}

static node_id parse_variable(parser *p, token name)
{
    const variable *named = names_find(p->names, name);
    if (!named && token_is(name, "pi"))
        return spec_constant(p->s, 3.14159265358979323846);
    if (!named) {
        lexer_fail(&p->words, name.text, "'%.*s' is no input or scalar, and has not been assigned",
                   TOKEN_TEXT(name));
        return 0;
    }
    const int input = named->places[ROLE_INPUT];
    offsets offset = CENTRE;
    if (lexer_accept(&p->words, "[")) {
        if (input == NO_ROLE)
            lexer_fail(&p->words, name.text, "'%.*s' is no input, so it takes no offsets",
                       TOKEN_TEXT(name));
        offset = parse_offsets(p, name);
    }
    if (named->places[ROLE_OUTPUT] != NO_ROLE && memcmp(&offset, &CENTRE, sizeof offset) != 0)
        lexer_fail(&p->words, name.text,
                   "'%.*s' is also an output, so it has no neighbours to read", TOKEN_TEXT(name));
    if (named->assigned)
        return named->value;
    if (input != NO_ROLE)
        return spec_read(p->s, input, offset);
    if (named->places[ROLE_SCALAR] != NO_ROLE)
        return spec_scalar(p->s, named->places[ROLE_SCALAR]);
    lexer_fail(&p->words, name.text, "the output '%.*s' is read before it is assigned",
               TOKEN_TEXT(name));
    return 0;
}

/* After an error the arguments may be no nodes at all. */
static node_id apply(const parser *p, const point_operation *applied, const node_id *arguments)
{
    return p->words.status == STENCL_OK ? applied->build(p->s, applied->op, arguments) : 0;
}

static node_id parse_call(parser *p, token name)
{
    const point_operation *function = point_operation_find(name);
    if (!function) {
        lexer_fail(&p->words, name.text,
                   "there is no function '%.*s'; there are abs, sqrt, min, max, fma, floor, isnan, "
                   "exp, log, pow, sin, cos, tan, asin, acos, atan, tanh and atan2",
                   TOKEN_TEXT(name));
        return 0;
    }
    node_id arguments[MAX_ARGUMENTS] = {0};
    int count = 0;
    do {
        const node_id argument = parse_nested(p, parse_expression);
        if (count < MAX_ARGUMENTS)
            arguments[count] = argument;
        count++;
    } while (lexer_accept(&p->words, ","));
    if (token_is(p->words.next, ")") && count != function->argument_count)
        lexer_fail(&p->words, name.text, "%s takes %d argument%s, not %d", function->spelling,
                   function->argument_count, function->argument_count > 1 ? "s" : "", count);
    lexer_expect(&p->words, ")");
    return apply(p, function, arguments);
}

static node_id parse_unary(parser *p)
{
    if (p->s->status != STENCL_OK)
        lexer_stop(&p->words, p->s->status);
    if (p->words.next.kind == TOKEN_NUMBER)
        return parse_number(p);
    if (p->words.next.kind == TOKEN_NAME) {
        const token name = lexer_take(&p->words);
        return lexer_accept(&p->words, "(") ? parse_call(p, name) : parse_variable(p, name);
    }
    if (lexer_accept(&p->words, "(")) {
        const node_id value = parse_nested(p, parse_expression);
        lexer_expect(&p->words, ")");
        return value;
    }
    const token sign = p->words.next;
    if (!lexer_accept(&p->words, "-") && !lexer_accept(&p->words, "+") &&
        !lexer_accept(&p->words, "!")) {
        lexer_fail_expecting(&p->words, "a value");
        return 0;
    }
    const node_id value = parse_nested(p, parse_unary);
    if (p->words.status != STENCL_OK || token_is(sign, "+"))
        return value;
    return token_is(sign, "-") ? SPEC_OP(p->s, OP_NEGATE, value) : point_not(p->s, value);
}

/* Takes the operators that bind more tightly than `outer`. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each binding */
static node_id parse_binary(parser *p, binding outer)
{
    node_id value = parse_unary(p);
    binding previous = BINDS_AS_CALL;
    for (;;) {
        const point_operation *next = point_operation_find(p->words.next);
        if (!next || next->binds <= outer)
            return value;
        if (next->binds == previous &&
            (previous == BINDS_AS_ORDER || previous == BINDS_AS_EQUALITY))
            lexer_fail(&p->words, p->words.next.text,
                       "comparisons do not chain; join them with &&");
        previous = next->binds;
        lexer_take(&p->words);
        const node_id right = parse_binary(p, next->binds);
        value = apply(p, next, (const node_id[MAX_ARGUMENTS]){value, right});
    }
}

static node_id parse_expression(parser *p)
{
    const node_id condition = parse_binary(p, BINDS_AS_CALL);
    if (!lexer_accept(&p->words, "?"))
        return condition;
    const node_id yes = parse_nested(p, parse_expression);
    lexer_expect(&p->words, ":");
    const node_id no = parse_nested(p, parse_expression);
    return p->words.status == STENCL_OK ? point_choose(p->s, condition, yes, no) : 0;
}

static void check_target(parser *p, token name, const variable *target)
{
    if (p->words.next.kind == TOKEN_NAME)
        lexer_fail(&p->words, name.text, "a statement is 'name = value;', with no type before it");
    else if (token_is(p->words.next, "["))
        lexer_fail(&p->words, p->words.next.text, "what is assigned takes no offsets");
    else if (target && target->places[ROLE_OUTPUT] == NO_ROLE && !target->assigned)
        lexer_fail(&p->words, name.text, "'%.*s' is %s, and cannot be assigned", TOKEN_TEXT(name),
                   target->places[ROLE_INPUT] != NO_ROLE ? "an input" : "a scalar");
}

static stencl_status parse_statement(parser *p)
{
    if (p->words.next.kind != TOKEN_NAME)
        lexer_fail(&p->words, p->words.next.text, "a statement starts with the name to assign");
    const token name = lexer_take(&p->words);
    variable *target = names_find(p->names, name);
    check_target(p, name, target);
    lexer_expect(&p->words, "=");
    const node_id value = parse_expression(p);
    lexer_expect(&p->words, ";");
    TRY(p->words.status);
    TRY(p->s->status);

    if (!target)
        target = names_add(p->names, name);
    if (!target)
        return STENCL_ERROR_MEMORY;
    target->assigned = true;
    target->value = value;
    return STENCL_OK;
}

stencl_status point_parse(const stencl_point_function *function, int axis_count, name_table *names,
                          spec *s)
{
    parser p = {.words = lexer_start(function->source),
                .names = names,
                .s = s,
                .axis_count = axis_count,
                .radius = (int)function->radius};
    while (p.words.next.kind != TOKEN_END)
        TRY(parse_statement(&p));
    for (int place = 0; place < names->role_counts[ROLE_OUTPUT]; place++) {
        const variable *output = names_at(names, ROLE_OUTPUT, place);
        if (!output->assigned)
            lexer_fail(&p.words, p.words.taken_end, "the output '%.*s' is never assigned",
                       TOKEN_TEXT(output->name));
        TRY(p.words.status);
        if (output->reduction == NO_REDUCTION)
            spec_add_output(s, output->value);
        else
            spec_add_reduction(s, output->reduction, output->value);
    }
    return STENCL_OK;
}
