"""A worker process."""

from octavo.util.gc_tuning import uncollected_imports

if __name__ == "__main__":
    with uncollected_imports():
        from octavo.workers.handler import RequestHandler
        from octavo.workers.request_loop import serve

    serve(RequestHandler())
