// Foretaste's plug-in for opencode. `foretaste install` writes this file, and `foretaste uninstall` removes it.
//
// It judges nothing itself. Each prompt, call and result goes to `foretaste hook opencode`, whose answer may hold a
// `refusal`, a `replacement` for the result, and a `notice` for the user.

import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

const COMMAND = [/* The installer writes the command here. */];
const FAILED = "The Foretaste hook failed. Run foretaste doctor.";

// Resolves to the hook's answer, or to a refusal if the hook cannot give one.
function runHook(event) {
  return new Promise((resolve) => {
    const fail = () => resolve({ refusal: FAILED });
    const chunks = [];
    const child = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    child.on("error", fail);
    child.on("close", (code) => {
      try {
        resolve(code === 0 ? JSON.parse(Buffer.concat(chunks).toString()) : { refusal: FAILED });
      } catch {
        fail();
      }
    });
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", fail);
    child.stdin.end(JSON.stringify(event));
  }).catch(() => ({ refusal: FAILED }));
}

export const Foretaste = async ({ client, directory }) => {
  // The session that the user started, for each session and each of its sub-agents.
  const rootSessions = new Map();
  // For each part of the history that was checked later, the text that the model may see.
  const checkedParts = new Map();
  const ownRefusals = new Set();

  async function rootSession(id) {
    if (!rootSessions.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      rootSessions.set(id, parent ? await rootSession(parent) : id);
    }
    return rootSessions.get(id);
  }

  // Only the full-screen interface shows a toast, and anything printed would spoil it.
  async function tellUser(message) {
    if (!process.stderr.isTTY || process.argv.includes("run")) console.error(message);
    await client.tui.showToast({ body: { message, variant: "warning", duration: 20000 } }).catch(() => {});
  }

  async function check(name, sessionID, fields) {
    const session = await rootSession(sessionID);
    const answer = await runHook({ hook_event_name: name, session_id: session, cwd: directory, ...fields });
    if (answer.notice) await tellUser(answer.notice);
    return answer;
  }

  function stopIfRefused({ refusal }) {
    if (!refusal) return;
    ownRefusals.add(refusal);
    throw new Error(refusal);
  }

  const describe = (tool, callID, args) => ({ tool_name: tool, tool_use_id: callID, tool_input: args });

  // Errors, interrupted commands and the user's own commands skip `tool.execute.after`, and so did the results of a
  // session that began without this plug-in. Their record cannot be changed, so each request must be.
  async function checkLate({ id, sessionID, callID, tool, state }) {
    let holder = state;
    let key = "output";
    if (state.status === "error" && state.metadata?.interrupted && typeof state.metadata.output === "string") {
      holder = state.metadata;
    } else if (state.status === "error") {
      key = "error";
    } else if (state.status !== "completed" || state.metadata?.checkedByForetaste || state.time?.compacted) {
      return;
    }
    if (ownRefusals.has(holder[key])) return;
    if (!checkedParts.has(id)) {
      const result = { tool_response: { output: holder[key] }, failed: state.status === "error" };
      const answer = await check("tool.execute.after", sessionID, { ...describe(tool, callID, state.input), ...result });
      checkedParts.set(id, answer.refusal ?? answer.replacement?.output ?? holder[key]);
    }
    holder[key] = checkedParts.get(id);
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      // A sub-agent's prompt is the model's words.
      const isUsers = (await rootSession(sessionID)) === sessionID;
      const typed = parts.filter((part) => isUsers && part.type === "text" && !part.synthetic);
      const files = parts.filter((part) => part.type === "file" && part.url.startsWith("file:"));
      const answer = await check("chat.message", sessionID, {
        prompt: typed.map((part) => part.text).join("\n"),
        attachments: files.map((part) => fileURLToPath(part.url)),
      });
      // opencode reports the error as its own, and without the reason.
      if (answer.refusal) await tellUser(answer.refusal);
      stopIfRefused(answer);
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      stopIfRefused(await check("tool.execute.before", sessionID, describe(tool, callID, args)));
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      // A built-in tool has an `output`, and an MCP server's has `content`.
      const { output, content, structuredContent, attachments } = result ?? {};
      const shown = { tool_response: { output, content, structuredContent }, attachments };
      const answer = await check("tool.execute.after", sessionID, { ...describe(tool, callID, args), ...shown });
      stopIfRefused(answer);
      if (answer.replacement) Object.assign(result, answer.replacement);
      if (result) result.metadata = { ...result.metadata, checkedByForetaste: true };
    },

    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const part of messages.flatMap((message) => message.parts)) {
        if (part.type === "tool") await checkLate(part);
      }
    },
  };
};
