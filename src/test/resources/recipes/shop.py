"""A Celery application whose task succeeds only after it has called retry()."""
from celery import Celery

app = Celery("shop")


@app.task(bind=True)
def send_receipt(self, order_id, language):
    if not self.request.retries or self.request.retries == "0":
        raise self.retry(countdown=0)
    print(f"handled {order_id} in {language} as {self.request.id}, retries: {self.request.retries}")
