package io.confirmgate.rabbitmq;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Daemon threads, so that one stuck in the broker's socket never keeps the process alive. */
final class Threads {
    private Threads() {}

    static ThreadFactory named(String role) {
        return task -> {
            Thread thread = new Thread(task, "amqp-" + role);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Its threads end when idle, and once it is shut down it drops its tasks. */
    static ExecutorService pool(String role, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads,
                threads,
                5,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                named(role),
                new ThreadPoolExecutor.DiscardPolicy());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    static Thread start(String role, Runnable task) {
        Thread thread = named(role).newThread(task);
        thread.start();
        return thread;
    }
}
