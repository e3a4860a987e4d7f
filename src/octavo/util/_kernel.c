/* The inner loops of reading a text page. They hold no rules, and Python does the same where they are not compiled. */

#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <stdint.h>

#if INTPTR_MAX != INT64_MAX
#error "Only 64-bit platforms pass an int and a pointer alike, as call_each needs"
#endif

#define MAX_ARGUMENTS 6
#define MAX_FEATURES 1024

typedef intptr_t Word;

/* One argument of all the calls: the items of `list`, or else `start`, `start + step` and so on. */
typedef struct {
    PyObject *list;
    Word start, step;
} Column;

static Word attribute(PyObject *object, const char *name) {
    PyObject *value = PyObject_GetAttrString(object, name);
    Word word = value ? PyLong_AsSsize_t(value) : -1;
    Py_XDECREF(value);
    return word;
}

static int read_column(PyObject *object, Py_ssize_t count, Column *column) {
    *column = (Column){NULL, 0, 0};
    if (PyLong_Check(object)) {
        column->start = PyLong_AsSsize_t(object);
    } else if (!(PyList_Check(object) || PyRange_Check(object)) || PyObject_Length(object) != count) {
        PyErr_SetString(PyExc_TypeError, "an argument must be an int, or a list or a range as long as the results");
    } else if (PyList_Check(object)) {
        column->list = object;
    } else {
        column->start = attribute(object, "start");
        column->step = attribute(object, "step");
    }
    return PyErr_Occurred() ? -1 : 0;
}

static Word call(void *function, Py_ssize_t arity, const Word *a) {
    switch (arity) {
    case 1: return ((Word(*)(Word))function)(a[0]);
    case 2: return ((Word(*)(Word, Word))function)(a[0], a[1]);
    case 3: return ((Word(*)(Word, Word, Word))function)(a[0], a[1], a[2]);
    case 4: return ((Word(*)(Word, Word, Word, Word))function)(a[0], a[1], a[2], a[3]);
    case 5: return ((Word(*)(Word, Word, Word, Word, Word))function)(a[0], a[1], a[2], a[3], a[4]);
    default: return ((Word(*)(Word, Word, Word, Word, Word, Word))function)(a[0], a[1], a[2], a[3], a[4], a[5]);
    }
}

static int fill(void *function, int result_type, PyObject *arguments, int64_t *results, Py_ssize_t count) {
    Column columns[MAX_ARGUMENTS];
    Word words[MAX_ARGUMENTS];
    Py_ssize_t arity = PyTuple_Size(arguments);
    if (!function || arity < 1 || arity > MAX_ARGUMENTS) {
        PyErr_SetString(PyExc_TypeError, "call_each takes a function of one to six arguments");
        return -1;
    }
    for (Py_ssize_t k = 0; k < arity; k++)
        if (read_column(PyTuple_GetItem(arguments, k), count, &columns[k]) < 0) return -1;
    for (Py_ssize_t i = 0; i < count; i++) {
        for (Py_ssize_t k = 0; k < arity; k++) {
            const Column *column = &columns[k];
            words[k] = column->list ? PyLong_AsSsize_t(PyList_GetItem(column->list, i)) : column->start + i * column->step;
            if (words[k] == -1 && PyErr_Occurred()) return -1;
        }
        Word result = call(function, arity, words);
        results[i] = result_type == 'i' ? (int64_t)(int32_t)result : result_type == 'I' ? (int64_t)(uint32_t)result : result;
    }
    return 0;
}

static PyObject *call_each(PyObject *module, PyObject *args) {
    Py_ssize_t function;
    int result_type;
    PyObject *arguments;
    Py_buffer results;
    if (!PyArg_ParseTuple(args, "nCO!w*", &function, &result_type, &PyTuple_Type, &arguments, &results)) return NULL;
    int status = fill((void *)function, result_type, arguments, results.buf, results.len / sizeof(int64_t));
    PyBuffer_Release(&results);
    return status < 0 ? NULL : Py_NewRef(Py_None);
}

/* A node of a packed tree. A branch's first child follows it, and its second is `skip` nodes on. */
typedef struct {
    double value;    /* a branch's threshold, or a leaf's score */
    int32_t feature; /* negative in a leaf, whose `skip` leads to the next tree */
    int32_t skip;
} Node;

/* Writes a tree's nodes from index `at`, or with no `nodes` only counts them. Returns the index after them, or -1. */
static Py_ssize_t pack_tree(PyObject *tree, Node *nodes, Py_ssize_t at) {
    Py_ssize_t second = at + 1, end = at + 1;
    Node node = {0, -1, 0};
    PyObject *low, *high, *branch = PyList_Check(tree) ? PyList_AsTuple(tree) : NULL;
    if (!branch) {
        node.value = PyFloat_AsDouble(tree);
    } else if (PyArg_ParseTuple(branch, "idOO", &node.feature, &node.value, &low, &high)) {
        second = pack_tree(low, nodes, at + 1);
        end = second < 0 ? -1 : pack_tree(high, nodes, second);
    }
    Py_XDECREF(branch);
    node.skip = (int32_t)(second - at);
    if (nodes) nodes[at] = node;
    return PyErr_Occurred() ? -1 : end;
}

static Py_ssize_t pack_all(PyObject *trees, Node *nodes) {
    Py_ssize_t end = 0;
    for (Py_ssize_t i = 0; end >= 0 && i < PyList_Size(trees); i++) {
        Py_ssize_t at = end;
        for (end = pack_tree(PyList_GetItem(trees, i), nodes, at); nodes && at < end; at++)
            if (nodes[at].feature < 0) nodes[at].skip = (int32_t)(end - at);
    }
    return end;
}

static PyObject *pack_trees(PyObject *module, PyObject *trees) {
    Py_ssize_t count = PyList_Size(trees) < 0 ? -1 : pack_all(trees, NULL);
    PyObject *packed = count < 0 ? NULL : PyBytes_FromStringAndSize(NULL, count * sizeof(Node));
    if (packed && pack_all(trees, (Node *)PyBytes_AsString(packed)) < 0) Py_CLEAR(packed);
    return packed;
}

static PyObject *add_leaves(PyObject *module, PyObject *args) {
    PyObject *packed, *row;
    double total, values[MAX_FEATURES];
    if (!PyArg_ParseTuple(args, "SO!d", &packed, &PyList_Type, &row, &total)) return NULL;
    Py_ssize_t count = PyList_Size(row) < MAX_FEATURES ? PyList_Size(row) : MAX_FEATURES;
    for (Py_ssize_t i = 0; i < count; i++)
        if ((values[i] = PyFloat_AsDouble(PyList_GetItem(row, i))) == -1 && PyErr_Occurred()) return NULL;
    const Node *node = (const Node *)PyBytes_AsString(packed), *end = node + PyBytes_Size(packed) / sizeof(Node);
    while (node < end) {
        if (node->feature >= count) return PyErr_Format(PyExc_IndexError, "the row has no feature %d", node->feature);
        if (node->feature < 0) total += node->value;
        node += node->feature >= 0 && values[node->feature] <= node->value ? 1 : node->skip;
    }
    return PyFloat_FromDouble(total);
}

static PyMethodDef methods[] = {
    {"call_each", call_each, METH_VARARGS, NULL},
    {"pack_trees", pack_trees, METH_O, NULL},
    {"add_leaves", add_leaves, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kernel", NULL, 0, methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModule_Create(&definition); }
