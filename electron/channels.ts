/** IPC carries only these. Everything else goes through the API. */
export const channels = {
  choose: 'earmark:choose',
  reveal: 'earmark:reveal',
  menu: 'earmark:menu',
  open: 'earmark:open',
} as const;
