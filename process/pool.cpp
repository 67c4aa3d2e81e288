#include "process/pool.h"

#include "process/child.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Threading.h>

#include <csignal>
#include <list>
#include <map>
#include <optional>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

namespace wavecheck {
namespace {

/// A worker sends each message as its length and its bytes, and this in place of a length after an item.
constexpr uint64_t itemDone = ~uint64_t{0};

std::string bytesOf(uint64_t number) { return {reinterpret_cast<const char*>(&number), sizeof number}; }

class Pool {
public:
  Pool(const PoolWork& work, const JobSlots& slots) : work_(work), slots_(slots) {}
  Pool(const Pool&) = delete;

  ~Pool() {
    while (!workers_.empty())
      retire(workers_.begin());
  }

  void run() {
    while (delivered_ < work_.count) {
      while (started_ < work_.count && (workers_.empty() || slots_.tryTake()))
        startWorker();
      listen();
      deliver();
    }
  }

private:
  struct Worker {
    pid_t process;
    Descriptor channel;
    size_t item;
  };
  using WorkerIterator = std::list<Worker>::iterator;

  /// What has come for an item and is not delivered yet.
  struct Mail {
    std::vector<std::string> messages;
    std::optional<ChildResult> ending;
  };

  void startWorker() {
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    Descriptor ours(ends[0], "socketpair");
    Descriptor theirs(ends[1], "socketpair");
    size_t item = started_++;
    pid_t process = startChild([&] { serve(theirs, item); });
    workers_.push_back({process, std::move(ours), item});
  }

  void serve(const Descriptor& channel, uint64_t item) const {
    limitMemory(work_.limits.memoryBytes);
    do {
      limitTime(work_.limits.seconds);
      work_.run(item,
                [&](std::string_view message) { channel.write(bytesOf(message.size()).append(message)); });
      limitTime(0);
      channel.write(bytesOf(itemDone));
    } while (!work_.freshWorkers && channel.read(&item, sizeof item));
  }

  /// Waits until a worker speaks or a slot that is wanted comes free.
  void listen() {
    std::vector<pollfd> watched;
    for (const Worker& worker : workers_)
      watched.push_back({worker.channel.number(), POLLIN});
    if (started_ < work_.count)
      watched.push_back({slots_.descriptor(), POLLIN});
    llvm::sys::RetryAfterSignal(-1, poll, watched.data(), watched.size(), -1);

    auto event = watched.begin();
    for (auto next = workers_.begin(); next != workers_.end(); ++event) {
      auto worker = next++;
      if (event->revents != 0)
        receive(worker);
    }
  }

  void receive(WorkerIterator worker) {
    Mail& mail = mail_[worker->item];
    uint64_t length = 0;
    if (worker->channel.read(&length, sizeof length)) {
      if (length == itemDone) {
        mail.ending = ChildResult{};
        return reassign(worker);
      }
      std::string message(length, '\0');
      if (worker->channel.read(message.data(), length))
        return mail.messages.push_back(std::move(message));
    }
    mail.ending = retire(worker);
  }

  void reassign(WorkerIterator worker) {
    uint64_t item = started_;
    if (!work_.freshWorkers && item < work_.count &&
        send(worker->channel.number(), &item, sizeof item, MSG_NOSIGNAL) == sizeof item)
      worker->item = started_++;
    else
      retire(worker);
  }

  ChildResult retire(WorkerIterator worker) {
    // One that is already dying keeps its own cause of death.
    kill(worker->process, SIGKILL);
    ChildResult ending = awaitChild(worker->process);
    workers_.erase(worker);
    if (!workers_.empty())
      slots_.giveBack();
    return ending;
  }

  void deliver() {
    for (auto next = mail_.begin(); next != mail_.end() && next->first == delivered_;
         next = mail_.erase(next)) {
      Mail& mail = next->second;
      for (std::string& message : std::exchange(mail.messages, {}))
        work_.received(delivered_, std::move(message));
      if (!mail.ending)
        return;
      if (mail.ending->ending != Ending::Returned)
        work_.failed(delivered_, *mail.ending);
      ++delivered_;
    }
  }

  const PoolWork& work_;
  const JobSlots& slots_;
  std::list<Worker> workers_;
  std::map<size_t, Mail> mail_;
  size_t started_ = 0;
  size_t delivered_ = 0;
};

} // namespace

unsigned availableCores() { return llvm::hardware_concurrency().compute_thread_count(); }

JobSlots::JobSlots(unsigned jobs)
    : counter_(eventfd(jobs > 0 ? jobs - 1 : 0, EFD_SEMAPHORE | EFD_NONBLOCK | EFD_CLOEXEC), "eventfd") {}

bool JobSlots::tryTake() const {
  eventfd_t taken = 0;
  return eventfd_read(counter_.number(), &taken) == 0;
}

void JobSlots::giveBack() const { eventfd_write(counter_.number(), 1); }

void runPool(const PoolWork& work, const JobSlots& slots) { Pool(work, slots).run(); }

} // namespace wavecheck
