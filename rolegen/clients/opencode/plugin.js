// Hands OpenCode's events to the guard, which makes every decision.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const GUARD = new URL("../../.rolegen/guard/run.py", import.meta.url);
const ZONES = new URL("../../.rolegen/zones.json", import.meta.url);
const EDITORS = ["write", "edit", "multiedit", "patch", "apply_patch"];
const BROKEN =
  "rolegen: the write guard could not run, so edits are blocked. It needs Python 3.9 or later on PATH. " +
  "To restore its files, run: git checkout -- .rolegen/guard .rolegen/zones.json";

// The guard's answer, or null if it could not run.
function ask(payload) {
  if (!existsSync(GUARD) && !existsSync(ZONES)) return {}; // a branch from before rolegen
  const args = ["-IS", fileURLToPath(GUARD), "opencode"];
  const input = JSON.stringify(payload);
  for (const python of ["python3", "python", "py"]) {
    const done = spawnSync(python, args, { input, timeout: 60000 });
    if (done.status === 0 && done.stdout.length) return JSON.parse(done.stdout);
  }
  return null;
}

export const RolegenGuard = async ({ client, directory }) => {
  const sentBack = new Set();

  async function whoIs(id) {
    const { data } = await client.session.get({ path: { id } });
    const role = data.parentID ? { agent_type: data.agent, agent_id: id } : {};
    const cwd = data.directory ?? directory;
    return { ...role, cwd, session_id: data.parentID ?? id };
  }

  async function sendBack(who, text) {
    const path = { id: who.agent_id };
    const body = { agent: who.agent_type, parts: [{ type: "text", text }] };
    sentBack.add(who.agent_id);
    try {
      const { data } = await client.session.prompt({ path, body });
      return data?.parts?.findLast((part) => part.type === "text")?.text ?? "";
    } finally {
      sentBack.delete(who.agent_id);
    }
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const who = await whoIs(sessionID);
      if (who.agent_type && !sentBack.has(sessionID)) {
        const answer = ask({ ...who, hook_event_name: "SubagentStart" });
        const task = parts.find((part) => part.type === "text");
        if (answer?.brief && task) task.text += `\n\n${answer.brief}`;
      }
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool !== "bash" && !EDITORS.includes(tool)) return;
      const who = await whoIs(sessionID);
      const call = { tool_name: tool, tool_input: args };
      const answer = ask({ ...who, ...call, hook_event_name: "PreToolUse" });
      if (answer?.reason) throw new Error(answer.reason);
      if (!answer && tool !== "bash") throw new Error(BROKEN);
    },

    "tool.execute.after": async ({ tool }, result) => {
      if (tool !== "task" || !result?.metadata?.sessionId) return;
      const found = /<task_result>([^]*)<\/task_result>/.exec(result.output);
      if (!found) return;
      const who = await whoIs(result.metadata.sessionId);
      const stop = { ...who, hook_event_name: "SubagentStop" };
      const answer = ask({ ...stop, reply: found[1] });
      if (!answer?.reason) return;
      const reply = await sendBack(who, answer.reason);
      ask({ ...stop, reply, stop_hook_active: true });
      const wrapped = `<task_result>\n${reply}\n</task_result>`;
      result.output = result.output.replace(found[0], () => wrapped);
    },
  };
};
